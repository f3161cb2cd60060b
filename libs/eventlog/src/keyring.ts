import { createPublicKey, type KeyObject } from 'node:crypto';
import {
  KEY_ENROLLED,
  KEY_REVOKED,
  KeyRevoked,
  KeyRole,
  NAME_PATTERN,
  oneLine,
  Refusal,
  REVOCATION_CONTENT,
  type Actor,
  type Digest,
  type ForeignKey,
} from '@replab/contracts';
import { fingerprintOf, keyEnrolledBy, rawKey, type EnrolledKey } from './enrolment.ts';
import type { EventLog, Head } from './event-log.ts';
import {
  isSignedWith,
  isSignedWithInPool,
  sha256,
  type Draft,
  type SealedEvent,
  type Signer,
} from './sealing.ts';

interface Revocation {
  readonly sequence: number;
  readonly time: string;
  /** By history, the digests of the events that it held before. They never change. */
  readonly earlier: Map<string, Set<Digest>>;
}

export interface KeyStanding extends EnrolledKey {
  readonly id: Digest;
  /** When it was revoked, if it was. */
  readonly revoked: string | undefined;
}

/**
 * The keys that may sign. Each role has a history of its own, so a server's permissions can say
 * who may enrol which. A revoked key vouches only for what the log held before its revocation.
 */
export class Keyring {
  private readonly keys = new Map<Digest, EnrolledKey>();
  private readonly revocations = new Map<string, Revocation>();
  private readonly heads = new Map<KeyRole, Head>();
  /** By role, a place in the stream before which no revocation is unknown. */
  private readonly knownThrough = new Map<KeyRole, number>();
  /** Events whose signatures were found to be those of the enrolled keys that they name. */
  private readonly checked = new WeakSet<SealedEvent>();

  constructor(private readonly log: EventLog) {}

  /** A signer for this key, which is enrolled if it is new. */
  async enrol(role: KeyRole, actor: Actor, key: KeyObject): Promise<Signer> {
    if (key.asymmetricKeyType !== 'ed25519') {
      throw new Refusal(
        'bad-settings',
        `The ${role} key is not an Ed25519 key.`,
        'Move its file away, and replab will make a new one.',
      );
    }
    return { id: (await this.admit(role, actor, createPublicKey(key), actor)).id, key };
  }

  /** Enrols a public key under a name, unless it has one already. */
  async admit(
    role: KeyRole,
    name: string,
    publicKey: KeyObject,
    actor: Actor,
  ): Promise<KeyStanding> {
    while (true) {
      const head = await this.refresh(role);
      const known = this.standings().find(
        (key) => key.role === role && key.publicKey.equals(publicKey),
      );
      if (known) {
        this.refuseRevoked(known);
        return known;
      }
      const data = { role, name, algorithm: 'ed25519', public_key: rawKey(publicKey) };
      await this.append(role, head, { type: KEY_ENROLLED, actor, data });
    }
  }

  /** Does nothing to a key that is revoked already. */
  async revoke(key: EnrolledKey, actor: Actor): Promise<void> {
    const data: KeyRevoked = { role: key.role, public_key: rawKey(key.publicKey) };
    const draft = { type: KEY_REVOKED, datacontenttype: REVOCATION_CONTENT, actor, data } as const;
    while (true) {
      const head = await this.refresh(key.role);
      if (this.revocationOf(key)) return;
      await this.append(key.role, head, draft);
    }
  }

  async list(): Promise<KeyStanding[]> {
    for (const role of KeyRole.options) await this.refresh(role);
    return this.standings();
  }

  /** Reads both keyrings, after which no event up to a sequence that the log has reached needs a request. */
  async learnThrough(sequence: number): Promise<void> {
    for (const role of KeyRole.options) {
      await this.refresh(role);
      this.knownThrough.set(role, Math.max(sequence, this.knownThrough.get(role) ?? 0));
    }
  }

  /** Checks signatures on other threads, which spares `signerRole` the work for these very objects. */
  async checkAhead(events: readonly SealedEvent[]): Promise<void> {
    const signed = events.filter(({ envelope }) => envelope.signer !== undefined);
    const check = async (event: SealedEvent) => {
      const key = this.keys.get(event.envelope.signer ?? '');
      if (key && (await isSignedWithInPool(event, key.publicKey))) this.checked.add(event);
    };
    await Promise.allSettled(signed.map(check));
  }

  /** The role of the enrolled key that signed an event, if one did. A foreign key counts within its range. */
  async signerRole(
    event: SealedEvent & { readonly sequence?: number },
    foreign: readonly ForeignKey[] = [],
  ): Promise<KeyRole | undefined> {
    const { signer } = event.envelope;
    if (signer === undefined) return undefined;
    const inRange = foreign.filter(
      ({ after, through }) => after < event.number && event.number <= through,
    );
    const brought = broughtKey(signer, inRange);
    const key = brought ?? (await this.find(signer));
    if (!key || !(this.checked.has(event) || isSignedWith(event, key.publicKey))) return undefined;
    return brought || (await this.wasInTime(event, key)) ? key.role : undefined;
  }

  /** The role that readers will see in what this signer signs, if any. It refuses a revoked key. */
  async roleOf({ id, key }: Signer): Promise<KeyRole | undefined> {
    const enrolled = await this.find(id);
    if (!enrolled?.publicKey.equals(createPublicKey(key))) return undefined;
    await this.refresh(enrolled.role);
    this.refuseRevoked(enrolled);
    return enrolled.role;
  }

  /** The stored bytes of the event that enrolled a signer's key, if one did. */
  async enrolmentOf(id: Digest, foreign: readonly ForeignKey[]): Promise<Uint8Array | undefined> {
    return (broughtKey(id, foreign) ?? (await this.find(id)))?.enrolment;
  }

  /** The name under which a signer's key was enrolled. */
  async nameOf(id: Digest, foreign: readonly ForeignKey[]): Promise<string | undefined> {
    return (broughtKey(id, foreign) ?? (await this.find(id)))?.name;
  }

  /** It rests only on what precedes the event in the stream, so it is the same whenever it is asked. */
  private async wasInTime(event: SealedEvent & { readonly sequence?: number }, key: EnrolledKey) {
    const { sequence = Infinity, digest, envelope } = event;
    if (sequence > (this.knownThrough.get(key.role) ?? 0)) {
      await this.refresh(key.role);
      if (sequence < Infinity) this.knownThrough.set(key.role, sequence);
    }
    const revocation = this.revocationOf(key);
    if (!revocation || sequence < revocation.sequence) return true;

    // A fork's copy comes later in the stream than its original, whose history it names.
    const name = envelope.subject;
    if (!NAME_PATTERN.test(name)) return false;
    if (!revocation.earlier.has(name)) {
      const events = await this.log.read({ kind: 'replication', name });
      const earlier = events.filter((one) => one.sequence < revocation.sequence);
      revocation.earlier.set(name, new Set(earlier.map((one) => one.digest)));
    }
    return revocation.earlier.get(name)?.has(digest) === true;
  }

  private refuseRevoked(key: EnrolledKey): void {
    const revocation = this.revocationOf(key);
    if (!revocation) return;
    throw new Refusal(
      'denied',
      `The key ${fingerprintOf(key.publicKey).slice(0, 12)} of ${oneLine(key.name, 80)} was revoked on ${revocation.time.slice(0, 10)}, and what it signs counts for nothing.`,
      `For a new key, move lab/keys/${key.role}.pem out of its home and run \`replab key show --role ${key.role}\` there.`,
    );
  }

  private revocationOf({ role, publicKey }: EnrolledKey): Revocation | undefined {
    return this.revocations.size > 0
      ? this.revocations.get(`${role} ${rawKey(publicKey)}`)
      : undefined;
  }

  private standings(): KeyStanding[] {
    return [...this.keys].map(([id, key]) => ({
      ...key,
      id,
      revoked: this.revocationOf(key)?.time,
    }));
  }

  private async find(id: Digest): Promise<EnrolledKey | undefined> {
    if (!this.keys.has(id)) await Promise.all(KeyRole.options.map((role) => this.refresh(role)));
    return this.keys.get(id);
  }

  private append(
    role: KeyRole,
    head: Head | undefined,
    draft: Omit<Draft, 'source' | 'time' | 'schemaversion'>,
  ) {
    const stamp = { source: `urn:replab:keyring:${role}`, time: new Date().toISOString() };
    return this.log.append({ kind: 'keyring', name: role }, head, {
      ...stamp,
      schemaversion: 1,
      ...draft,
    });
  }

  private async refresh(role: KeyRole): Promise<Head | undefined> {
    const known = this.heads.get(role);
    const events = await this.log.read({ kind: 'keyring', name: role }, known);
    for (const { bytes, digest, envelope, sequence } of events) {
      const key = keyEnrolledBy(bytes);
      // The history decides the role. What an entry says of itself could be forged.
      if (key?.role === role) this.keys.set(digest, key);
      const revoked = envelope.type === KEY_REVOKED && KeyRevoked.safeParse(envelope.data).data;
      const label = revoked && `${role} ${revoked.public_key}`;
      if (label && !this.revocations.has(label)) {
        this.revocations.set(label, { sequence, time: envelope.time, earlier: new Map() });
      }
    }
    const head = events.at(-1) ?? known;
    if (head) this.heads.set(role, head);
    return head;
  }
}

/** A foreign key is never kept, so it counts for nobody who does not bring it. */
function broughtKey(id: Digest, foreign: readonly ForeignKey[]): EnrolledKey | undefined {
  const enrolments = foreign.map(({ enrolment }) => Buffer.from(enrolment, 'base64url'));
  const brought = enrolments.find((bytes) => sha256(bytes) === id);
  return brought && keyEnrolledBy(brought);
}
