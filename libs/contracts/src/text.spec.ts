import { describe, expect, it } from 'vitest';
import {
  clip,
  decodeText,
  formatBytes,
  formatCount,
  nearest,
  oneLine,
  plural,
  tail,
} from './text.ts';

describe('a text file reads like a clean one when it is saved', () => {
  const clean = 'Müller’s café – 5 €\n\nend\n';
  const utf16 = (text) => Buffer.from(text, 'utf16le');

  it.each([
    ['with a BOM', Buffer.from(`\uFEFF${clean}`)],
    ['with two BOMs', Buffer.from(`\uFEFF\uFEFF${clean}`)],
    ['with CRLF', Buffer.from(clean.replaceAll('\n', '\r\n'))],
    ['with CRLF converted twice', Buffer.from(clean.replaceAll('\n', '\r\r\n'))],
    ['with CR', Buffer.from(clean.replaceAll('\n', '\r'))],
    ['with decomposed accents', Buffer.from(clean.normalize('NFD'))],
    ['as UTF-16LE', utf16(`\uFEFF${clean}`)],
    ['as UTF-16BE', utf16(`\uFEFF${clean}`).swap16()],
    ['as UTF-16LE with no BOM', utf16(clean)],
    ['as UTF-16BE with no BOM', utf16(clean).swap16()],
    ['as Windows-1252', Buffer.from('M\xFCller\x92s caf\xE9 \x96 5 \x80\n\nend\n', 'latin1')],
  ])('%s', (_, bytes) => {
    expect(decodeText(bytes)).toBe(clean);
  });
});

it('one stray byte does not garble the rest of a UTF-8 file', () => {
  const bytes = Buffer.concat([Buffer.from('\uFEFFβ = −0.0456, b² '), Buffer.of(0xe9)]);
  expect(decodeText(bytes)).toBe('β = −0.0456, b² \uFFFD');
});

it('a flood of combining marks is read whole, and the accents beside it are still composed', () => {
  const text = decodeText(
    new TextEncoder().encode(`e\u0301 x${'\u0323\u0301'.repeat(400_000)} e\u0301`),
  );
  expect([text.slice(0, 2), text.length, text.slice(-2)]).toEqual(['é ', 800_005, ' é']);
});

it('an empty file is empty text', () => {
  expect(decodeText(new Uint8Array())).toBe('');
});

it('cut text stays within its length and splits no character', () => {
  const text = 'a😀b😀😀c';
  for (let length = 1; length < text.length; length++) {
    for (const cut of [clip(text, length), tail(text, length)]) {
      expect(cut.length).toBeLessThanOrEqual(length);
      expect(cut).toContain('…');
      expect(cut.isWellFormed()).toBe(true);
    }
  }
  expect([clip('abcdef', 4), tail('abcdef', 4), clip('abc', 3)]).toEqual(['abc…', '…def', 'abc']);
});

it('one line holds no line break, terminal escape or change of direction', () => {
  expect(oneLine(' a\r\n\x1b[2Jb\u202Ec\u2028d\x9b ')).toBe('a [2Jb c d');
});

it('a misspelt word finds the one that was meant, and a strange one none', () => {
  const known = ['runtime', 'network'];
  expect(nearest('Runtme', known)).toBe('runtime');
  expect(nearest('colour', known)).toBeUndefined();
  expect(nearest('runtime', [])).toBeUndefined();
});

it('counts and sizes are written for people', () => {
  expect([1, 0, 1200].map((n) => plural(n, 'file'))).toEqual(['1 file', '0 files', '1,200 files']);
  expect([0, 1023, 1536, 1024 ** 3].map(formatBytes)).toEqual([
    '0 bytes',
    '1023 bytes',
    '1.5 KiB',
    '1 GiB',
  ]);
});

it.each([0, 999, 1000, -1234, 999_999.5, 0.125, 1_234_567_890])(
  'writes %d as English does',
  (count) => {
    expect(formatCount(count)).toBe(count.toLocaleString('en-US'));
  },
);
