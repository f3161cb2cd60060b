const LINE_FEED = 0x0a;

/**
 * Collects output of any length in bounded memory. It keeps the head, which says what began, and
 * the tail, which says how it ended.
 */
export class OutputBuffer {
  readonly #head: Buffer;
  /** A ring, whose next byte goes where the count of bytes past the head points. */
  readonly #tail: Buffer;
  #totalBytes = 0;

  /** The limit is on the output kept. The note of what was left out comes on top. */
  constructor(limitBytes: number = 64 * 1024) {
    if (!Number.isSafeInteger(limitBytes) || limitBytes < 2) {
      throw new RangeError(`An output limit is a whole number of bytes from 2, not ${limitBytes}.`);
    }
    this.#head = Buffer.alloc(Math.floor(limitBytes / 2));
    this.#tail = Buffer.alloc(limitBytes - this.#head.length);
  }

  append(chunk: Uint8Array | string): void {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    const forHead = bytes.subarray(0, Math.max(0, this.#head.length - this.#totalBytes));
    if (forHead.length > 0) this.#head.set(forHead, this.#totalBytes);
    this.#totalBytes += bytes.length;

    const forTail = bytes.subarray(forHead.length).subarray(-this.#tail.length);
    if (forTail.length === 0) return;
    const start = (this.#totalBytes - this.#head.length - forTail.length) % this.#tail.length;
    const room = this.#tail.length - start;
    this.#tail.set(forTail.subarray(0, room), start);
    this.#tail.set(forTail.subarray(room), 0);
  }

  text(): string {
    if (this.#totalBytes <= this.#head.length + this.#tail.length) {
      return Buffer.concat([this.#head, this.#tail], this.#totalBytes).toString();
    }
    const oldest = (this.#totalBytes - this.#head.length) % this.#tail.length;
    const head = withoutCutEnd(this.#head);
    const tail = withoutCutStart(
      Buffer.concat([this.#tail.subarray(oldest), this.#tail.subarray(0, oldest)]),
    );
    const note = `[${this.#totalBytes - head.length - tail.length} bytes left out]`;
    return `${head.toString()}${head.at(-1) === LINE_FEED ? '' : '\n'}${note}\n${tail.toString()}`;
  }
}

function continuesCharacter(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

function withoutCutEnd(bytes: Buffer): Buffer {
  let start = bytes.length - 1;
  while (start > bytes.length - 4 && continuesCharacter(bytes[start])) start -= 1;
  // UTF-8 gives a character's length as the number of ones that its first byte starts with.
  const length = Math.clz32(~((bytes[start] ?? 0) << 24));
  return start + length > bytes.length ? bytes.subarray(0, start) : bytes;
}

function withoutCutStart(bytes: Buffer): Buffer {
  let start = 0;
  while (start < 3 && continuesCharacter(bytes[start])) start += 1;
  return bytes.subarray(start);
}
