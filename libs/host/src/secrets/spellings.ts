/** Anything shorter turns up in honest files, which would then be garbled or refused. */
export const MIN_SECRET_LENGTH = 8;

/**
 * The bytes that a secret becomes as programs pass it on: in JSON, in JSON inside a transcript, in
 * an address or a host's name, in base64 as in a Basic header, and in UTF-16. A value of several
 * lines is also known by each. The longest come first.
 */
export function spellingsOf(value: string): Buffer[] {
  const parts = [value, ...value.split('\n')]
    .map((part) => part.trim())
    .filter(({ length }) => length >= MIN_SECRET_LENGTH);
  return asBytes(
    value,
    parts.flatMap((part) => [...unbroken(part), ...wrapped(part)]),
  );
}

/** Only the spellings that hold all of the value. */
export function wholeSpellingsOf(value: string): Buffer[] {
  return asBytes(value, unbroken(value));
}

function unbroken(text: string): string[] {
  return [
    ...[text, inJson(text), inJson(inJson(text)), inJson(text).replaceAll('/', '\\/')],
    ...[encodeURIComponent(text), text.toLowerCase(), ...inBase64(text)],
  ];
}

function asBytes(value: string, texts: readonly string[]): Buffer[] {
  return [
    ...[...new Set(texts)].map((text) => Buffer.from(text)),
    Buffer.from(value.trim(), 'utf16le'),
  ].sort((a, b) => b.length - a.length);
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The lines that `base64` and `openssl base64` make of it. The last character may be the next byte's too. */
function wrapped(text: string): string[] {
  const [encoded = ''] = inBase64(text);
  return [/.{1,76}/g, /.{1,64}/g]
    .flatMap((line) => encoded.match(line) ?? [])
    .filter(({ length }) => length >= MIN_SECRET_LENGTH);
}

/** For each place in a group of three at which it may start, the characters that are its alone. */
function inBase64(text: string): string[] {
  return [0, 1, 2].map((lead) => {
    const bytes = Buffer.from('\0'.repeat(lead) + text);
    const [from, to] = [Math.ceil((lead * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return bytes.toString('base64').slice(from, to);
  });
}
