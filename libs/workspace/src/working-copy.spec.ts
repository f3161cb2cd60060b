import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { folderWith, textsOf, writeFiles } from '../../../test/support/folders.ts';
import { capture } from './capture.ts';
import { MemoryBlobs } from './testing.ts';
import { WorkingCopy } from './working-copy.ts';

// Node can neither map a file nor set an extended attribute.
const lacksPython = spawnSync('python3', ['--version']).status !== 0 && !process.env.CI;
if (lacksPython) console.warn('SKIPPED: three tests of working copies need python3.');

const FILES = { 'data/a': 'first', 'data/twin': 'first', run: { executable: 'second' } };
const python = (code, ...words) =>
  execFileSync('python3', ['-c', `import mmap, os, sys\n${code}`, ...words], { encoding: 'utf8' });

/** Sessions one after another, each on the tree that the one before left. */
async function project(top = folderWith()) {
  const blobs = new MemoryBlobs();
  let { tree } = await capture(blobs, folderWith(FILES));
  let shelf = join(top, 'none');
  const downloads = vi.spyOn(blobs, 'get');
  async function session(work, { accept, snapshot = true } = {}) {
    const own = fs.mkdtempSync(join(top, 'session-'));
    downloads.mockClear();
    const copy = await WorkingCopy.layOut(blobs, tree, join(own, 'workspace'), shelf);
    work((path = '') => join(copy.folder, path));
    if (snapshot) ({ tree } = await copy.capture(blobs, { accept }));
    await copy.shelve((shelf = join(own, 'shelf')));
    return { downloads: downloads.mock.calls.length, files: textsOf(blobs, tree), shelf };
  }
  return session;
}

it('downloads nothing that the session before had or wrote', async () => {
  const session = await project();
  await session((at) => writeFiles(at(), { new: 'third', run: 'edited' }));
  const { downloads } = await session((at) => {
    const texts = ['data/a', 'data/twin', 'new', 'run'].map((p) => fs.readFileSync(at(p), 'utf8'));
    expect(texts).toEqual(['first', 'first', 'third', 'edited']);
  });
  expect(downloads).toBe(0);
});

it('sees an edit that is made at once, and keeps the size and the date', async () => {
  const session = await project();
  for (let round = 10_000; round < 10_015; round++) {
    const { files } = await session((at) => {
      const { atimeMs, mtimeMs } = fs.statSync(at('data/a'));
      fs.writeFileSync(at('data/a'), String(round), { flag: 'r+' });
      fs.utimesSync(at('data/a'), atimeMs / 1000, mtimeMs / 1000);
    });
    expect(files).toMatchObject({ 'data/a': String(round), 'data/twin': 'first' });
  }
});

it.skipIf(lacksPython).each([
  ['a disk', () => folderWith()],
  [
    'tmpfs',
    () => {
      const folder = fs.mkdtempSync('/dev/shm/replab-spec-');
      onTestFinished(() => fs.rmSync(folder, { recursive: true }));
      return folder;
    },
  ],
])('sees an edit through mapped memory on %s', async (_, top) => {
  const session = await project(top());
  const edit = "f = open(sys.argv[1], 'r+b'); m = mmap.mmap(f.fileno(), 0); m[0] = m[0] - 32";
  expect((await session((at) => python(edit, at('data/a')))).files['data/a']).toBe('First');
});

it.each([
  ['was refused', { accept: () => 'not yours' }],
  ['had no snapshot', { snapshot: false }],
])('hands on no edit that %s', async (_, options) => {
  const session = await project();
  await session((at) => fs.writeFileSync(at('run'), 'poison', { flag: 'r+' }), options);
  const { downloads } = await session((at) =>
    expect(fs.readFileSync(at('run'), 'utf8')).toBe('second'),
  );
  expect(downloads).toBeGreaterThan(0);
});

it.skipIf(lacksPython)('hands on nothing but bytes and the executable bit', async () => {
  const session = await project();
  await session((at) => {
    writeFiles(at(), { 'node_modules/dropped': '', new: 'third' });
    fs.mkdirSync(at('empty'));
    python(
      "for p in sys.argv[1:]: os.setxattr(p, 'user.note', b'x')",
      at('new'),
      at('run'),
      at('data'),
    );
    fs.linkSync(at('data/a'), at('linked'));
    fs.chmodSync(at('data/twin'), 0o4711);
    fs.utimesSync(at('new'), 42, 42);
  });
  await session((at) => {
    const paths = fs.readdirSync(at(), { recursive: true }).sort();
    expect(paths).toEqual(['data', 'data/a', 'data/twin', 'linked', 'new', 'run']);
    const stats = paths.slice(1).map((path) => fs.statSync(at(path)));
    expect(stats.map(({ mode }) => mode & 0o7777)).toEqual([0o644, 0o755, 0o644, 0o644, 0o755]);
    expect(stats.filter(({ nlink, mtimeMs }) => nlink > 1 || mtimeMs === 42_000)).toEqual([]);
    const attributes = python('for p in sys.argv[1:]: print(os.listxattr(p))', ...paths.map(at));
    expect(attributes).not.toContain('user.note');
  });
});

it("takes no file through a link that has come in a folder's place", async () => {
  const [session, outside] = [await project(), folderWith({ a: 'other' })];
  const swap = (at) => {
    fs.rmSync(at('data'), { recursive: true });
    fs.symlinkSync(outside, at('data'));
  };
  await session(swap, { snapshot: false });
  await session((at) => expect(fs.readFileSync(at('data/a'), 'utf8')).toBe('first'));
  expect(fs.readdirSync(outside)).toEqual(['a']);
});

it.each([
  ['were cut short', (boot) => fs.readdirSync(boot).forEach((n) => fs.truncateSync(join(boot, n)))],
  ['are from before the machine last started', (boot) => fs.renameSync(boot, `${boot}0`)],
])('downloads again the files of a shelf that %s', async (_, spoil) => {
  const session = await project();
  const { shelf } = await session(() => undefined);
  spoil(join(shelf, fs.readdirSync(shelf)[0]));
  const { downloads } = await session((at) =>
    expect(fs.readFileSync(at('run'), 'utf8')).toBe('second'),
  );
  expect(downloads).toBeGreaterThan(1);
});
