import { createHash } from 'node:crypto';
import type { Digest } from '@replab/contracts';

const TAIL_CHARACTERS = 2000;
const TAIL_BYTES = 4 * TAIL_CHARACTERS + 3;

/** What a block prints on one stream: the digest of it all, its end, and its first `headBytes`. */
export class Printout {
  private readonly hash = createHash('sha256');
  private readonly first: Buffer[] = [];
  private last = Buffer.alloc(0);

  constructor(private headBytes = 0) {}

  append(chunk: Buffer): void {
    this.hash.update(chunk);
    this.last = Buffer.concat([this.last, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    if (this.headBytes <= 0) return;
    this.first.push(Buffer.from(chunk.subarray(0, this.headBytes)));
    this.headBytes -= chunk.length;
  }

  digest(): Digest {
    return this.hash.copy().digest('hex');
  }

  head(): Uint8Array {
    return Buffer.concat(this.first);
  }

  tail(): string {
    return Array.from(this.last.toString()).slice(-TAIL_CHARACTERS).join('');
  }
}
