// Format 1 of a backup, which docs/backups.md describes. Every later release must read it.
import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { Digest, encodeText, oneLine, Refusal } from '@replab/contracts';
import type { Item } from '@replab/eventlog';
import { z } from 'zod';

const FIRST_LINE = 'replab backup 1\n';
const KINDS = { event: 'E', blob: 'B', 'chunk-list': 'C', summary: 'S', end: 'Z' } as const;
const ITEM_KINDS = ['event', 'blob', 'chunk-list'] as const;
const END_NAME = 'end of replab backup';
const PREFIX_BYTES = 7;
const CHECKSUM_BYTES = 32;
/** No NATS server takes a larger message. */
const MAX_BODY_BYTES = 64 * 1024 * 1024;
const BUFFER_BYTES = 1024 * 1024;

const Count = z.number().int().nonnegative();
/** `sequence` and `head` are the place and the digest of the log's last event. */
export const Summary = z.object({
  created: z.iso.datetime(),
  events: Count,
  blobs: Count,
  sequence: Count,
  head: Digest.nullable(),
  /** Where subscribers and webhooks had got to, in the log as it is restored. */
  places: z
    .array(z.object({ role: z.enum(['subscriber', 'webhook']), name: z.string(), after: Count }))
    .optional(),
});
export type Summary = z.infer<typeof Summary>;

const END = frameStart(KINDS.end, END_NAME, CHECKSUM_BYTES);

/** A backup's bytes, in pieces of about a megabyte. */
export async function* encodeBackup(summary: Summary, items: AsyncIterable<Item>) {
  const checksum = createHash('sha256');
  const body = encodeText(JSON.stringify(summary));
  let held = [encodeText(FIRST_LINE), frameStart(KINDS.summary, '', body.length), body];
  let heldBytes = 0;
  const flush = () => {
    const piece = Buffer.concat(held);
    [held, heldBytes] = [[], 0];
    checksum.update(piece);
    return piece;
  };
  for await (const { kind, name, bytes } of items) {
    held.push(frameStart(KINDS[kind], name, bytes.length), bytes);
    heldBytes += name.length + bytes.length;
    if (heldBytes >= BUFFER_BYTES) yield flush();
  }
  held.push(END);
  yield flush();
  yield checksum.digest();
}

function frameStart(kind: string, name: string, bodyBytes: number): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES, kind);
  prefix.writeUInt16BE(Buffer.byteLength(name), 1);
  prefix.writeUInt32BE(bodyBytes, 3);
  return Buffer.concat([prefix, encodeText(name)]);
}

/** One pass through a backup: `summary`, and then `items`. Nothing is sure until that has ended. */
export class BackupReader {
  private readonly checksum = createHash('sha256');
  private buffer: Buffer = Buffer.alloc(0);
  private position = 0;

  constructor(
    private readonly handle: FileHandle,
    private readonly path: string,
  ) {}

  async summary(): Promise<Summary> {
    await this.fill(FIRST_LINE.length);
    const start = this.buffer.toString('latin1', 0, 32);
    const format = /^replab backup (\d+)\n/.exec(start)?.[1];
    if (format === undefined && !(start && FIRST_LINE.startsWith(start))) {
      const what = start.startsWith('PK') ? 'a zip, and not a backup' : 'not a backup';
      throw new Refusal(
        'bad-input',
        `${oneLine(this.path)} is ${start ? what : 'empty'}.`,
        'Give the file that `replab backup` wrote, unpacked if you packed it. An export goes to `replab import`.',
      );
    }
    if (format !== undefined && format !== '1') {
      const message = `${oneLine(this.path)} is a backup of format ${format}, which this release cannot read.`;
      throw new Refusal('newer-format', message, 'Upgrade replab.');
    }
    await this.take(FIRST_LINE.length);
    const body = await this.take((await this.frameStart()).bodyBytes);
    try {
      return Summary.parse(JSON.parse(body.toString()));
    } catch {
      throw this.altered();
    }
  }

  async *items(): AsyncGenerator<Item> {
    let frame = await this.frameStart();
    for (; frame.letter !== KINDS.end; frame = await this.frameStart()) {
      const { letter, name, bodyBytes } = frame;
      const kind = ITEM_KINDS.find((known) => KINDS[known] === letter);
      // The name becomes part of a subject.
      const pattern = kind === 'event' ? /^[^\s.]+(\.[^\s.]+)*$/ : /^[^\s.]+$/;
      if (!kind || !pattern.test(name)) throw this.altered();
      yield { kind, name, bytes: await this.take(bodyBytes) };
    }
    if (frame.name !== END_NAME) throw this.altered();
    const found = this.checksum.copy().digest();
    const stated = await this.take(CHECKSUM_BYTES);
    await this.fill(1);
    if (!found.equals(stated) || this.buffer.length > 0) throw this.altered();
  }

  private async frameStart() {
    const prefix = await this.take(PREFIX_BYTES);
    const bodyBytes = prefix.readUInt32BE(3);
    if (bodyBytes > MAX_BODY_BYTES) throw this.altered();
    const name = (await this.take(prefix.readUInt16BE(1))).toString();
    return { letter: prefix.toString('latin1', 0, 1), name, bodyBytes };
  }

  private async take(count: number): Promise<Buffer> {
    await this.fill(count);
    // A changed length also leads past the end, but then the file still ends as a backup does.
    if (this.buffer.length < count) throw (await this.hasEnd()) ? this.altered() : this.cut();
    const taken = this.buffer.subarray(0, count);
    this.buffer = this.buffer.subarray(count);
    this.checksum.update(taken);
    return taken;
  }

  private async fill(count: number): Promise<void> {
    while (this.buffer.length < count) {
      const more = await this.read(this.position, Math.max(count, BUFFER_BYTES));
      if (more.length === 0) return;
      this.position += more.length;
      this.buffer = Buffer.concat([this.buffer, more]);
    }
  }

  private async read(position: number, length: number): Promise<Buffer> {
    const { buffer, bytesRead } = await this.handle.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  }

  private async hasEnd(): Promise<boolean> {
    const start = this.position - END_NAME.length - CHECKSUM_BYTES;
    return start > 0 && (await this.read(start, END_NAME.length)).toString() === END_NAME;
  }

  private cut(): Refusal {
    const message = `${oneLine(this.path)} is cut short: the backup's end is missing.`;
    return new Refusal('bad-input', message, 'Copy it again, or use another backup.');
  }

  private altered(): Refusal {
    const message = `${oneLine(this.path)} has been altered or damaged since it was written.`;
    return new Refusal('bad-input', message, 'Copy it again, or use another backup.');
  }
}
