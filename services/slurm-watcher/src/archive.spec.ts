import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { textMember, writeTar } from '@replab/workspace/tar';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { unpack } from './archive.ts';

const LONG = `é/${'n'.repeat(200)}/${'m'.repeat(200)}`;
const link = (name, linkname) => ({ header: { name, type: 'symlink', linkname } });

async function* slowly(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  await setImmediate();
}

it('GNU tar reads what is packed, and what it packs is unpacked', async () => {
  const big = Buffer.alloc(3 * 1024 ** 2 + 1, 'x');
  const input = await buffer(
    writeTar([
      textMember(LONG, 'long'),
      textMember('empty', ''),
      link('link', LONG),
      { header: { name: 'big', mode: 0o755, size: big.length }, content: slowly(big, 100_000) },
    ]),
  );
  const [there, back] = [folderWith(), folderWith()];
  execFileSync('tar', ['-xC', there], { input });
  await unpack(slowly(execFileSync('tar', ['-cC', there, '.'], { maxBuffer: 1e7 }), 4096), back);
  expect(readdirSync(back)).toEqual(['big', 'empty', 'link', 'é']);
  expect([readlinkSync(join(back, 'link')), readFileSync(join(back, 'link'), 'utf8')]).toEqual([
    LONG,
    'long',
  ]);
  expect(readFileSync(join(back, 'big')).equals(big)).toBe(true);
  expect(statSync(join(back, 'big')).mode & 0o100).toBe(0o100);
});

it('nothing is unpacked outside the folder, by a path or through a link', async () => {
  const outer = folderWith({ 'in/.keep': '', 'out/.keep': '' });
  const members = [textMember('../out/a', 'a'), link('l', '../out'), link('l/b', 'b')];
  await unpack(writeTar(members), join(outer, 'in'));
  expect(readdirSync(join(outer, 'out'))).toEqual(['.keep']);
  expect(existsSync(join(outer, 'in/l'))).toBe(true);
});

it('a source that breaks off is an error, in both directions', async () => {
  async function* broken(bytes) {
    yield bytes;
    throw new Error('The line is dead.');
  }
  const member = { header: { name: 'a', size: 2000 }, content: broken(Buffer.alloc(1000)) };
  await expect(buffer(writeTar([member]))).rejects.toThrow();
  const whole = await buffer(writeTar([textMember('a', 'a'.repeat(2000))]));
  await expect(unpack(broken(whole.subarray(0, 1000)), folderWith())).rejects.toThrow('dead');
  await expect(unpack(broken(whole.subarray(0, 2560)), folderWith())).rejects.toThrow('dead');
  await expect(unpack(slowly(whole.subarray(0, 1000), 512), folderWith())).rejects.toThrow();
});

it('a file that cannot be written is an error', async () => {
  const members = [textMember('a', 'a'), textMember('a/b', 'b'.repeat(1e6))];
  await expect(unpack(writeTar(members), folderWith())).rejects.toThrow('EEXIST');
});

it('a reader may stop early', async () => {
  const members = Array.from({ length: 500 }, (_, index) =>
    textMember(`f${index}`, 'x'.repeat(9000)),
  );
  let pieces = 0;
  for await (const piece of writeTar(members)) if (piece && ++pieces === 3) break;
  await setImmediate();
  expect(pieces).toBe(3);
});
