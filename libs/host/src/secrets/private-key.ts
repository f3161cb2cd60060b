import { createPrivateKey } from 'node:crypto';
import { wholeSpellingsOf } from './spellings.ts';

export interface PrivateKey {
  /** As OpenSSH wants its file, however it was saved. */
  readonly text: string;
  /** What gives it away. None is found in another key, or in its public half. */
  readonly spellings: readonly Buffer[];
}

type Span = readonly [from: number, to: number];

const ARMOUR = /^-----BEGIN ([A-Z ]*)PRIVATE KEY-----$([^]+?)^-----END \1PRIVATE KEY-----$/m;
const LOCKED = 'has a passphrase, which nobody can type in a session';
/** A line with fewer of the secret's characters could be another key's too. */
const MIN_OWN_CHARACTERS = 12;
/** The characters with which all PEM keys of one kind and size begin. */
const PEM_PREFIX = 16;
const OPENSSH_MAGIC = 'openssh-key-v1\0';
const CHECK_BYTES = 8;

/** The key in a file, or the end of a sentence on why it cannot be used. */
export function parsePrivateKey(saved: string): PrivateKey | string {
  const tidy = saved.split('\n').flatMap((line) => line.trim() || []);
  const [armoured = '', kind, body = ''] = ARMOUR.exec(tidy.join('\n')) ?? [];
  if (armoured.includes('ENCRYPTED')) return LOCKED;
  const text = `${armoured}\n`;
  try {
    const secret = kind === 'OPENSSH ' ? secretOfOpenSsh(body) : secretOfPem(text, body);
    if (!secret) return LOCKED;
    const places = [...body.matchAll(/./g)].map(({ index }) => text.indexOf('\n') + index);
    const [from = 0, to = text.lastIndexOf('\n-')] = secret.map((index) => places[index]);
    return { text, spellings: spellingsOfKey(text, [from, to]) };
  } catch {
    return 'is not a private key that OpenSSH reads';
  }
}

/** The whole, and each line that holds some of the secret: of the file, and of `base64 FILE`. */
function spellingsOfKey(text: string, [from, to]: Span): Buffer[] {
  const pieces = (pattern: RegExp) =>
    [...text.matchAll(pattern)]
      .filter(
        ({ 0: { length }, index }) =>
          Math.min(index + length, to) - Math.max(index, from) >= MIN_OWN_CHARACTERS,
      )
      .map(([piece]) => piece);
  const encoded = [/[^]{1,57}/g, /[^]{1,48}/g].flatMap(pieces).map((piece) => btoa(piece));
  const lines = [...pieces(/.+/g), ...encoded].map((line) => Buffer.from(line));
  return [...wholeSpellingsOf(text.trim()), ...lines];
}

function secretOfPem(text: string, body: string): Span {
  createPrivateKey(text);
  return [PEM_PREFIX, body.length];
}

/** Which characters of the base64 hold the private numbers, by OpenSSH's PROTOCOL.key. None if it is locked. */
function secretOfOpenSsh(body: string): Span | undefined {
  const bytes = Buffer.from(body, 'base64');
  let at = OPENSSH_MAGIC.length;
  const field = () => {
    const from = at + 4;
    at = from + bytes.readUInt32BE(at);
    if (at > bytes.length) throw new RangeError('The key is cut short.');
    return { from, to: at, value: bytes.subarray(from, at) };
  };
  const [cipher] = [field(), field(), field()];
  if (cipher.value.toString() !== 'none') return undefined;
  at += 4;
  const publicHalf = field().value;
  at = field().from + CHECK_BYTES;
  const fields = [];
  // The padding counts up from 1, and a length starts with 0.
  while (bytes[at] === 0) fields.push(field());
  const own = fields.slice(0, -1).filter(({ value }) => !publicHalf.includes(value));
  const [first, last] = [own[0], own.at(-1)];
  if (!first || !last) throw new RangeError('The key has no private part.');
  return [Math.floor((first.from * 4) / 3), Math.ceil((last.to * 4) / 3)];
}
