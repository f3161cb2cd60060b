import { createHmac, randomBytes } from 'node:crypto';
import { z } from 'zod';

/** Enough to know a secret by when it is seen, and not enough to tell it from. */
export const Fingerprint = z.object({
  name: z.string(),
  length: z.number().int().positive(),
  /** The sum of its bytes in one byte. It spares most places in a text the costly test. */
  sum: z.number(),
  salt: z.string(),
  mac: z.string(),
});
export type Fingerprint = z.infer<typeof Fingerprint>;

export function fingerprintOf(name: string, value: string): Fingerprint {
  const bytes = Buffer.from(value);
  const salt = randomBytes(16).toString('hex');
  const sum = bytes.reduce((total, byte) => total + byte, 0) & 0xff;
  return { name, length: bytes.length, sum, salt, mac: macOf(salt, bytes) };
}

/** Whether the secret stands, as it is, anywhere in `bytes`. */
export function isMatch({ length, sum, salt, mac }: Fingerprint, bytes: Buffer): boolean {
  let running = 0;
  for (let end = 1; end <= bytes.length; end++) {
    running =
      (running + (bytes[end - 1] ?? 0) - (end > length ? bytes.readUInt8(end - 1 - length) : 0)) &
      0xff;
    if (end < length || running !== sum) continue;
    if (macOf(salt, bytes.subarray(end - length, end)) === mac) return true;
  }
  return false;
}

function macOf(salt: string, bytes: Uint8Array): string {
  return createHmac('sha256', salt).update(bytes).digest('hex');
}
