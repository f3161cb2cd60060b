import { hash, randomUUID, sign, verify, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { Envelope, Refusal, safeParse, type Actor, type Digest } from '@replab/contracts';

/** An event before it has a place in a history. */
export interface Draft {
  readonly source: string;
  readonly type: string;
  readonly time: string;
  readonly schemaversion: number;
  readonly datacontenttype?: Envelope['datacontenttype'];
  readonly actor: Actor;
  readonly data: unknown;
}

/** A private key, and the digest of the event that enrolled its public half. */
export interface Signer {
  readonly id: Digest;
  readonly key: KeyObject;
}

/** A link of a hash chain: all that the next event needs to know of the ones before. */
export interface Link {
  readonly number: number;
  readonly digest: Digest;
}

export interface SealedEvent extends Link {
  readonly envelope: Envelope;
  /** Exactly what is stored, hashed and signed. */
  readonly bytes: Uint8Array;
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });
const verifyInPool = promisify(verify);

export function sha256(bytes: Uint8Array): Digest {
  return hash('sha256', bytes);
}

/** Turns a draft into the bytes that follow `previous` in the history called `subject`. */
export function seal(
  draft: Draft,
  subject: string,
  previous: Link | undefined,
  signer?: Signer,
): SealedEvent {
  const unsigned = JSON.stringify({
    specversion: '1.0',
    id: randomUUID(),
    source: draft.source,
    type: draft.type,
    subject,
    time: draft.time,
    datacontenttype: draft.datacontenttype ?? 'application/json',
    schemaversion: draft.schemaversion,
    actor: draft.actor,
    number: (previous?.number ?? 0) + 1,
    previous: previous?.digest,
    data: draft.data,
    signer: signer?.id,
  } satisfies Envelope);
  const signature = signer && sign(null, Buffer.from(unsigned), signer.key).toString('base64url');
  const text = signature ? `${unsigned.slice(0, -1)}${signatureMember(signature)}` : unsigned;
  return unseal(Buffer.from(text), subject, previous);
}

/** Reads stored bytes, and checks that they follow `previous`. */
export function unseal(bytes: Uint8Array, name: string, previous: Link | undefined): SealedEvent {
  const number = (previous?.number ?? 0) + 1;
  const envelope = parseEnvelope(bytes);
  if (envelope?.number !== number || envelope.previous !== previous?.digest) {
    const flaw = envelope ? 'does not follow the one before it' : 'is not an event';
    throw new Refusal(
      'damaged-log',
      `Entry ${number} in the history of ${name} ${flaw}.`,
      "The log was changed by something other than replab. Restore the lab's data from a backup.",
    );
  }
  return { envelope, bytes, number, digest: sha256(bytes) };
}

export function parseEnvelope(bytes: Uint8Array): Envelope | undefined {
  try {
    return safeParse(Envelope, JSON.parse(UTF8.decode(bytes))).data;
  } catch {
    return undefined;
  }
}

export function isSignedWith(event: SealedEvent, publicKey: KeyObject): boolean {
  const signed = signedPart(event);
  return signed !== undefined && verify(null, signed.bytes, publicKey, signed.signature);
}

/** The same in Node's thread pool. */
export async function isSignedWithInPool(
  event: SealedEvent,
  publicKey: KeyObject,
): Promise<boolean> {
  const signed = signedPart(event);
  return signed !== undefined && verifyInPool(null, signed.bytes, publicKey, signed.signature);
}

function signedPart({ bytes, envelope }: SealedEvent) {
  if (envelope.signature === undefined) return undefined;
  const member = Buffer.from(signatureMember(envelope.signature));
  if (!member.equals(bytes.subarray(-member.length))) return undefined;
  return {
    bytes: Buffer.concat([bytes.subarray(0, -member.length), Buffer.from('}')]),
    signature: Buffer.from(envelope.signature, 'base64url'),
  };
}

function signatureMember(signature: string): string {
  return `,"signature":"${signature}"}`;
}
