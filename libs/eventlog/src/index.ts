export { Backlog } from './backlog.ts';
export { connectBus, type Bus } from './bus.ts';
export type { BusOptions } from './connection.ts';
export { Dispatcher } from './dispatcher.ts';
export type { DurableStanding, Place, Taking } from './durables.ts';
export type { Arrival, EventLog, Head, History, StoredEvent, Subscription } from './event-log.ts';
export { fingerprintOf, keyEnrolledBy, rawKey, type EnrolledKey } from './enrolment.ts';
export type { KeyStanding, Keyring } from './keyring.ts';
export { LEASE_RENEWAL_MS, LEASE_TTL_MS, type Lease, type Leases, type Offer } from './leases.ts';
export { Position, type LiveState, type LiveStates } from './live-states.ts';
export { connectReader, type ReadingBus } from './reading-bus.ts';
export { grantsFor, type Grant } from './permissions.ts';
export { isBefore, provideStreams, REPLICAS_FROM } from './provision.ts';
export { fullDisk, silentServer } from './room.ts';
export {
  isSignedWith,
  parseEnvelope,
  sha256,
  unseal,
  type Draft,
  type Link,
  type SealedEvent,
  type Signer,
} from './sealing.ts';
export type { WebhookState } from './webhook-states.ts';
export type { Chore } from './upkeep.ts';
export type { Item } from './vault.ts';
