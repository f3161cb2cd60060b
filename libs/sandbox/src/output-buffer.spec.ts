import fc from 'fast-check';
import { expect, it } from 'vitest';
import { OutputBuffer } from './output-buffer.ts';

function collect(limit, chunks) {
  const output = new OutputBuffer(limit);
  for (const chunk of chunks) output.append(chunk);
  return output.text();
}

it('keeps all of an output that fits exactly', () => {
  expect(collect(8, [])).toBe('');
  expect(collect(8, ['abc', 'defgh'])).toBe('abcdefgh');
});

it('keeps the head and the tail of a longer one, and says how much lies between', () => {
  expect(collect(8, ['abc', 'defghij', 'kl'])).toBe('abcd\n[4 bytes left out]\nijkl');
  expect(collect(8, ['abc\ndefghijkl'])).toBe('abc\n[5 bytes left out]\nijkl');
});

it('leaves out a character that a cut would split', () => {
  expect(collect(8, ['abc漢 and 字xy'])).toBe('abc\n[11 bytes left out]\nxy');
});

it('gives the same text however the bytes arrive, and accounts for each', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', 'β', '漢', '🙂'), size: 'medium' });
  fc.assert(
    fc.property(
      texts,
      fc.integer({ min: 2, max: 64 }),
      fc.integer({ min: 1, max: 70 }),
      (text, limit, size) => {
        const bytes = Buffer.from(text);
        const chunks = [];
        for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
        const kept = collect(limit, chunks);
        expect(kept).toBe(collect(limit, [text]));

        const [head, leftOut = '0', tail = ''] = kept.split(/\n\[(\d+) bytes left out\]\n/);
        expect([text.startsWith(head), text.endsWith(tail)]).toEqual([true, true]);
        expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(limit);
        expect(Buffer.byteLength(head + tail) + Number(leftOut)).toBe(bytes.length);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

it.each([0, 1, 2.5, NaN, Infinity])('refuses a limit of %d', (limit) => {
  expect(() => new OutputBuffer(limit)).toThrow(RangeError);
});
