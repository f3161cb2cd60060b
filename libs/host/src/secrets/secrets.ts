import { Refusal, type Blobs } from '@replab/contracts';
import { isMatch, type Fingerprint } from './fingerprints.ts';
import type { PrivateKey } from './private-key.ts';
import { MIN_SECRET_LENGTH, spellingsOf } from './spellings.ts';

/** No variable can have this name. */
const KEY_NAME = 'the cluster key';

interface Spelling {
  readonly name: string;
  readonly bytes: Buffer;
}

/** Takes the pieces of one stream. It holds back an end that may be the start of a secret. */
export interface Scrubber {
  push(piece: Uint8Array): Buffer;
  end(): Buffer;
}

/** The variables and the key that were granted to one replication, and what keeps them out of the log. */
export class Secrets {
  private readonly values: ReadonlyMap<string, string>;
  private readonly spellings: readonly Spelling[];

  /** `fingerprints` let a process that lacks a variable still refuse its value. */
  constructor(
    private readonly names: readonly string[],
    env: NodeJS.ProcessEnv,
    private readonly fingerprints: readonly Fingerprint[] = [],
    readonly clusterKey?: PrivateKey | Refusal,
  ) {
    const given = names.map((name) => [name, env[name]?.trim() ?? ''] as const);
    this.values = new Map(given.filter(([, value]) => value.length >= MIN_SECRET_LENGTH));
    const ofKey = clusterKey instanceof Refusal ? [] : (clusterKey?.spellings ?? []);
    this.spellings = [...this.values]
      .flatMap(([name, value]) => spellingsOf(value).map((bytes) => ({ name, bytes })))
      .concat(ofKey.map((bytes) => ({ name: KEY_NAME, bytes })))
      .sort((a, b) => b.bytes.length - a.bytes.length);
  }

  /** The names for which this process has no usable value. */
  get missing(): string[] {
    return this.names.filter((name) => !this.values.has(name));
  }

  /** The variables for a sandbox that may have them. Refuses if this process lacks one. */
  grant(): Record<string, string> {
    const [missing] = this.missing;
    if (missing === undefined) return this.known();
    throw new Refusal(
      'machine-lacks',
      `This replication is granted ${missing}, but where the lab runs that is not set, or has under ${MIN_SECRET_LENGTH} characters.`,
      'Set it and run again. A lab that is up takes new variables only after `replab down`.',
    );
  }

  /** Why a path may not enter the log, if it may not. */
  readonly objectToPath = (path: string): string | undefined =>
    this.objectTo(path) && 'its name holds a secret';

  known(): Record<string, string> {
    return Object.fromEntries(this.values);
  }

  /** Why that may not enter the log, if it may not. */
  objectTo(content: Uint8Array | string): Refusal | undefined {
    if (this.isEmpty) return undefined;
    const bytes = asBuffer(content);
    const found =
      this.spellings.find((spelling) => bytes.includes(spelling.bytes)) ??
      this.fingerprints.find((fingerprint) => isMatch(fingerprint, bytes));
    return (
      found &&
      new Refusal(
        'holds-secret',
        `It holds the value of ${found.name}, and the log can never forget.`,
        found.name === KEY_NAME
          ? 'Take it out.'
          : `Take the value out, and have code read it from $${found.name}.`,
      )
    );
  }

  /** `subject` names the content in the refusal, as in "The message". */
  refuseIn(subject: string, content: Uint8Array | string): void {
    const objection = this.objectTo(content);
    if (!objection) return;
    throw new Refusal(objection.code, objection.message.replace(/^It/, subject), objection.remedy);
  }

  /** Blobs that refuse what holds a secret, before any byte of the secret is stored. */
  guard(blobs: Blobs): Blobs {
    if (this.isEmpty) return blobs;
    return {
      get: (digest) => blobs.get(digest),
      stream: (digest) => blobs.stream(digest),
      put: async (content) =>
        blobs.put(content instanceof Uint8Array ? this.cleared(content) : this.screen(content)),
    };
  }

  /** The text with each secret's name in brackets in place of its value. */
  scrub(text: string): string {
    return this.spellings.length === 0 ? text : this.replace(Buffer.from(text)).toString();
  }

  /** The same for every string in a value that JSON can hold. */
  scrubData<Value>(value: Value): Value {
    if (this.spellings.length === 0) return value;
    const scrub = (_key: string, member: unknown) =>
      typeof member === 'string' ? this.scrub(member) : member;
    return JSON.parse(JSON.stringify(value, scrub)) as Value;
  }

  scrubber(): Scrubber {
    let held: Buffer = Buffer.alloc(0);
    const take = (bytes: Buffer, heldBytes: number) => {
      held = bytes.subarray(bytes.length - heldBytes);
      return bytes.subarray(0, bytes.length - heldBytes);
    };
    return {
      push: (piece) => {
        const bytes = this.replace(Buffer.concat([held, piece]));
        return take(bytes, this.undecidedBytes(bytes));
      },
      end: () => take(held, 0),
    };
  }

  private get isEmpty(): boolean {
    return this.spellings.length + this.fingerprints.length === 0;
  }

  private cleared<Bytes extends Uint8Array>(bytes: Bytes): Bytes {
    const objection = this.objectTo(bytes);
    if (objection) throw objection;
    return bytes;
  }

  private async *screen(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const lengths = [...this.spellings.map(({ bytes }) => bytes), ...this.fingerprints];
    const overlap = Math.max(0, ...lengths.map(({ length }) => length));
    let held: Buffer = Buffer.alloc(0);
    for await (const piece of pieces) {
      const bytes = this.cleared(Buffer.concat([held, piece]));
      const clear = Math.max(bytes.length - overlap, 0);
      held = bytes.subarray(clear);
      yield bytes.subarray(0, clear);
    }
    yield held;
  }

  private replace(bytes: Buffer): Buffer {
    let rest = bytes;
    for (const { name, bytes: spelling } of this.spellings) {
      if (!rest.includes(spelling)) continue;
      // As Latin-1, each byte is one character, so bytes that are not text come back as they were.
      const parts = rest.toString('latin1').split(spelling.toString('latin1'));
      rest = Buffer.from(parts.join(`[${name}]`), 'latin1');
    }
    return rest;
  }

  /** The length of the longest end of `bytes` with which some spelling starts. */
  private undecidedBytes(bytes: Buffer): number {
    return Math.max(0, ...this.spellings.map((one) => overlapOf(bytes, one.bytes)));
  }
}

function overlapOf(bytes: Buffer, spelling: Buffer): number {
  for (let at = Math.max(bytes.length - spelling.length + 1, 0); at < bytes.length; at++) {
    const length = bytes.length - at;
    if (bytes[at] === spelling[0] && bytes.compare(spelling, 0, length, at) === 0) return length;
  }
  return 0;
}

function asBuffer(content: Uint8Array | string): Buffer {
  return typeof content === 'string'
    ? Buffer.from(content)
    : Buffer.from(content.buffer, content.byteOffset, content.length);
}
