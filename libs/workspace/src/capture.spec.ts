import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { ownerOf, Refusal } from '@replab/contracts';
import { describe, expect, it } from 'vitest';
import { folderWith, textsOf, writeFiles } from '../../../test/support/folders.ts';
import { refusalOf } from '../../../test/support/refusals.ts';
import { capture } from './capture.ts';
import { MAX_DROPPED_LISTED, MAX_FILE_BYTES, MAX_TREE_LEVELS } from './limits.ts';
import { MemoryBlobs } from './testing.ts';

const TAG = 'Signature: 8a477f597d28d172789f06886806bc55\n';

/** Captures a folder, changes it, and captures it again on top of the first tree. */
async function afterChange(files, change, options = {}) {
  const [blobs, folder] = [new MemoryBlobs(), folderWith(files)];
  const { tree: base } = await capture(blobs, folder);
  blobs.uploads.length = 0;
  const remove = (path) => rmSync(join(folder, path), { recursive: true });
  change({ folder, remove, write: (more) => writeFiles(folder, more) });
  const { tree, dropped } = await capture(blobs, folder, { base, ...options });
  const paths = dropped.map(({ path }) => path);
  return { tree, files: textsOf(blobs, tree), dropped, paths, uploads: blobs.uploads };
}
const captureOf = (files, options) => afterChange({}, ({ write }) => write(files), options);

describe('a capture', () => {
  it("keeps every byte, whatever git's own files in the folder say", async () => {
    const files = {
      '.gitignore': 'results/\n',
      '.gitattributes': '* text\n',
      'results/été 1.csv': 'a\r\n',
      empty: '',
      large: 'x'.repeat(3_000_000),
    };
    expect(await captureOf(files)).toMatchObject({ files, dropped: [] });
  });

  it('sees additions, edits, removals and modes, and uploads only new content', async () => {
    const before = { same: '1', edit: '2', gone: '3', run: '4' };
    const { files, tree, uploads } = await afterChange(before, ({ folder, write, remove }) => {
      write({ edit: 'new', moved: '3' });
      remove('gone');
      chmodSync(join(folder, 'run'), 0o755);
    });
    expect(files).toEqual({ same: '1', edit: 'new', moved: '3', run: '4' });
    expect(tree.get('run').mode).toBe('executable');
    expect(uploads).toEqual([tree.get('edit').digest]);
  });

  it('follows a file that became a folder, and a folder that became a file', async () => {
    const { files } = await afterChange({ a: '1', 'b/c': '2' }, ({ write, remove }) => {
      ['a', 'b'].forEach(remove);
      write({ 'a/x': '3', b: '4' });
    });
    expect(files).toEqual({ 'a/x': '3', b: '4' });
  });

  it('leaves out caches without a word, and histories and environments with one', async () => {
    const { files, paths } = await captureOf({
      '.git/HEAD': '',
      '__pycache__/a.pyc': '',
      'lib/.git/HEAD': '',
      'lib/a.py': '1',
      'node_modules/a': '',
      'env/pyvenv.cfg': '',
      'env/bin/python': '',
    });
    expect(files).toEqual({ 'lib/a.py': '1' });
    expect(paths).toEqual(['env', 'lib/.git', 'node_modules']);
  });

  it('keeps the work beside an environment that was made in the top folder', async () => {
    const { files } = await captureOf({ 'pyvenv.cfg': '', 'bin/python': '', 'fit.py': '1' });
    expect(files).toEqual({ 'fit.py': '1' });
  });

  it('keeps a link as a link, and only if it cannot lead out', async () => {
    const outside = folderWith({ private: 'x' });
    const { files, tree, paths } = await captureOf({
      'a/up': { link: '..' },
      absolute: { link: outside },
      chain: { link: 'a/up/..' },
      climbs: { link: '../x' },
      history: { link: '.git/config' },
    });
    expect([files, tree.get('a/up').mode]).toEqual([{ 'a/up': '..' }, 'symlink']);
    expect(paths).toEqual(['absolute', 'chain', 'climbs', 'history']);
  });

  it('drops pipes and unusable names, and shows those names as plain text', async () => {
    const { files, paths } = await afterChange({}, ({ folder, write }) => {
      write({ 'a\x1b\nb': '', kept: '1' });
      writeFileSync(Buffer.from(`${folder}/c\xE9`, 'latin1'), '');
      execFileSync('mkfifo', [join(folder, 'pipe')]);
    });
    expect([files, paths]).toEqual([{ kept: '1' }, ['a b', 'c\uFFFD', 'pipe']]);
  });

  it.each(['.cache/a', 'code/.tox/a', 'renv/library/a', 'deps/site-packages/a'])(
    'leaves out %s, and lists its folder',
    async (path) => {
      const { files, paths } = await captureOf({ [path]: '', 'renv/activate.R': '1' });
      expect([files, paths]).toEqual([{ 'renv/activate.R': '1' }, [dirname(path)]]);
    },
  );

  it('knows a cache by its tag and an R package by its parts, whatever they are called', async () => {
    const source = { 'mine/DESCRIPTION': '', 'mine/NAMESPACE': '', 'mine/Meta/vignette.rds': '' };
    const kept = { 'b/CACHEDIR.TAG': 'no tag', ...source };
    const { files, paths } = await captureOf({
      ...kept,
      'a/CACHEDIR.TAG': TAG,
      ...{ 'rlib/x/DESCRIPTION': '', 'rlib/x/NAMESPACE': '', 'rlib/x/Meta/package.rds': '' },
    });
    expect([files, paths]).toEqual([kept, ['a', 'rlib/x']]);
  });

  it("keeps all in a project's results/ but installed software", async () => {
    const kept = {
      'results/.cache/a': '1',
      'results/__pycache__/a': '',
      'results/a/CACHEDIR.TAG': TAG,
    };
    const software = { 'results/env/pyvenv.cfg': '', 'results/pyvenv.cfg': '' };
    const { files, paths } = await captureOf({ ...kept, ...software });
    expect([files, paths]).toEqual([kept, ['results/env', 'results/pyvenv.cfg']]);
    expect((await captureOf(kept, { foreign: true })).files).toEqual({});
  });

  it('does not send a large file again that was only moved', async () => {
    const large = 'x'.repeat(3_000_000);
    const { files, uploads } = await afterChange({ a: large }, ({ write }) => write({ b: large }));
    expect([files.b === large, uploads]).toEqual([true, []]);
  });

  it('passes over a socket and an empty repository', async () => {
    const folder = folderWith({ kept: '1' });
    mkdirSync(join(folder, 'empty/.git'), { recursive: true });
    const server = createServer().listen(join(folder, 'socket'));
    await once(server, 'listening');
    const { tree, dropped } = await capture(new MemoryBlobs(), folder).finally(() =>
      server.close(),
    );
    expect([...tree.keys(), ...dropped.map(({ path }) => path)]).toEqual([
      'kept',
      'empty/.git',
      'socket',
    ]);
  });

  it('drops a file or link that the store refuses for a secret, and keeps what was there', async () => {
    const [blobs, folder] = [new MemoryBlobs(), folderWith({ edited: 'old' })];
    const { tree: base } = await capture(blobs, folder);
    const large = 'token'.repeat(500_000);
    writeFiles(folder, { edited: 'token', large, link: { link: 'token' }, kept: '1' });
    const put = async (content) => {
      const stored = await blobs.put(content);
      if (!Buffer.from(blobs.contents.get(stored.digest)).includes('token')) return stored;
      throw new Refusal('holds-secret', 'it holds a token', 'Take it out.');
    };
    const { tree, dropped } = await capture({ put }, folder, { base });
    expect(textsOf(blobs, tree)).toEqual({ edited: 'old', kept: '1' });
    expect(dropped).toEqual(
      ['edited', 'large', 'link'].map((path) => ({ path, reason: 'it holds a token' })),
    );
  });

  it('of a missing folder fails, and does not pass for the removal of every file', async () => {
    await expect(afterChange({ a: '1' }, ({ remove }) => remove('.'))).rejects.toThrow('ENOENT');
  });
});

describe("a role's capture", () => {
  const accept = (path) => (ownerOf(path) === 'ra' ? undefined : 'not yours');
  const before = { 'plan/claims.toml': 'frozen', 'plan/plan.md': 'plan', 'paper/a': 'paper' };

  it("drops its edits, additions and removals among others' files, unstored", async () => {
    const change = ({ write, remove }) => {
      write({ 'plan/claims.toml': 'loosened', 'evidence/verdicts.json': '{}', 'code/a': 'mine' });
      remove('paper');
    };
    const { files, paths, uploads } = await afterChange(before, change, { accept });
    expect(files).toEqual({ ...before, 'code/a': 'mine' });
    expect(paths).toEqual(['evidence/verdicts.json', 'paper/a', 'plan/claims.toml']);
    expect(uploads).toHaveLength(1);
  });

  it('cannot displace a guarded file with a link above it or a file below it', async () => {
    const change = ({ write, remove }) => {
      ['a', 'b'].forEach(remove);
      write({ a: { link: 'elsewhere' }, 'b/c': 'x' });
    };
    const guarded = { 'a/1': '1', b: '2' };
    const options = { accept: (path) => (path in guarded ? 'not yours' : undefined) };
    expect((await afterChange(guarded, change, options)).files).toEqual(guarded);
  });

  it('lists a bounded number of dropped paths, and counts the rest', async () => {
    const many = Array.from({ length: MAX_DROPPED_LISTED + 7 }, (_, n) => [`plan/${n}`, '']);
    const { dropped } = await captureOf(Object.fromEntries(many), { accept });
    expect(dropped).toHaveLength(MAX_DROPPED_LISTED + 1);
    expect(dropped.at(-1).reason).toBe('and 7 more paths');
  });
});

describe('a capture of some paths', () => {
  it('leaves the rest of the tree as it was', async () => {
    const change = ({ write, remove }) => {
      write({ 'out/new': '3', outer: 'changed' });
      ['out/old', 'other'].forEach(remove);
    };
    const before = { 'out/old': '1', outer: '2', other: '4' };
    const { files } = await afterChange(before, change, { only: ['./out/', 'out/new', 'absent'] });
    expect(files).toEqual({ 'out/new': '3', outer: '2', other: '4' });
  });

  it('reads nothing behind a link or outside the folder', async () => {
    const outside = folderWith({ private: 'x' });
    const only = ['door/private', join(outside, 'private'), '../private'];
    const { files, dropped } = await captureOf({ door: { link: outside } }, { only });
    expect([files, dropped.length]).toEqual([{}, 3]);
  });

  it('passes over those it is told to ignore', async () => {
    const { files, paths } = await captureOf({ a: '1', 'b/node_modules/c': '' }, { ignore: ['b'] });
    expect([files, paths]).toEqual([{ a: '1' }, []]);
  });
});

it.each([
  [
    'bytes',
    /limit of 64 GiB/,
    (folder) => {
      for (const name of 'abcdefgh') {
        writeFileSync(join(folder, name), '');
        truncateSync(join(folder, name), MAX_FILE_BYTES);
      }
    },
  ],
  [
    'bytes in one file',
    /^small is 8 GiB, over the limit of 8 GiB for one file/,
    (folder) => truncateSync(join(folder, 'small'), MAX_FILE_BYTES + 1),
  ],
  [
    'levels',
    /limit of 64 levels/,
    (folder) => mkdirSync(join(folder, 'd/'.repeat(MAX_TREE_LEVELS + 1)), { recursive: true }),
  ],
])('a folder with too many %s is refused before anything is uploaded', async (_, limit, fill) => {
  const [blobs, folder] = [new MemoryBlobs(), folderWith({ small: '1' })];
  fill(folder);
  expect((await refusalOf(capture(blobs, folder))).message).toMatch(limit);
  expect(blobs.uploads).toEqual([]);
});

it('the files that stay count towards the limit on files', async () => {
  const entry = { mode: 'file', digest: '0'.repeat(64), size: 0 };
  const base = new Map(Array.from({ length: 100_000 }, (_, n) => [`old/${n}`, entry]));
  const work = capture(new MemoryBlobs(), folderWith({ a: '1' }), { base, only: ['a'] });
  expect((await refusalOf(work)).message).toMatch(/limit of 100,000 files/);
});

it('files that a role may not remove do not count against it', async () => {
  const entry = { mode: 'file', digest: '0'.repeat(64), size: 0 };
  const base = new Map(Array.from({ length: 100_000 }, (_, n) => [`old/${n}`, entry]));
  const accept = (path) => (path === 'a' ? undefined : "it is another's");
  const { tree } = await capture(new MemoryBlobs(), folderWith({ a: '1' }), { base, accept });
  expect(tree.size).toBe(100_001);
});
