export { AuditStore, type Audits } from './audit-store.ts';
export { checkCopy, copyHistory, type Copying } from './copy-history.ts';
export { copyRecords } from './copy-records.ts';
export {
  openDiscussionStore,
  type Discussion,
  type DiscussionStore,
  type Post,
} from './discussion-store.ts';
export { Judge, type Judgement } from './judge.ts';
export { LessonStore } from './lesson-store.ts';
export { proposalsIn, proposedBy, proposedByEach } from './proposals.ts';
export { Reader, type Entry } from './reader.ts';
export type { Author, Decision } from './complete.ts';
export { replay } from './replay.ts';
export { ReplicationStore, type Decide } from './store.ts';
export { openBenchStore, type BenchStore } from './bench-store.ts';
export {
  openListingStore,
  type Listing,
  type Listings,
  type ListingStore,
} from './listing-store.ts';
export { counts, isNews } from './news.ts';
export { noteSessions, type SessionRecord } from './sessions.ts';
