export { AuditStore, type Audits } from './audit-store.ts';
export type { Entry, Reader } from './reader.ts';
export { ReplicationStore, type Author, type Decide, type Decision } from './store.ts';
