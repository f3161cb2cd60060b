import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf, LARGE_FILE_BYTES } from '@replab/workspace';
import { describe, expect, it } from 'vitest';
import { folderWith, writeFiles } from './support/folders.ts';
import { newLab } from './support/lab.ts';

const which = (name) =>
  execFileSync('sh', ['-c', `command -v ${name} || true`], { encoding: 'utf8' }).trim();
const lacksGitLfs = !which('git-lfs') && !process.env.CI;
if (lacksGitLfs) console.warn('SKIPPED: the tests of large files in git need git-lfs.');

const BIG = randomBytes(LARGE_FILE_BYTES);
const pointerTo = (bytes) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${digestOf(bytes)}\nsize ${bytes.length}`;
const digestAt = (...path) => digestOf(readFileSync(join(...path)));

function labWithBigData(options) {
  const lab = newLab(options);
  writeFiles(lab.desk, { 'big.bin': BIG });
  return { lab, inputs: ['--data', 'big.bin', '--involvement', 'autonomous'] };
}

describe.skipIf(lacksGitLfs)('a large file', () => {
  it('is a pointer in git and its bytes elsewhere, through checkout, push, clone and rebuild', async () => {
    const odd = 'code/#a "b" [c]* é.bin';
    const work = `mkdir code/sub; printf '* filter=other text eol=crlf' > code/.gitattributes
      echo '* filter=lfs' > code/sub/.gitattributes; echo small > code/sub/small
      cp data/big.bin '${odd}'; chmod +x '${odd}'; echo small > 'code/#a "b" c é.bin'
      echo more >> data/big.bin; usual; echo 'test $(wc -c < data/big.bin) -gt 9999' >> reproduce.sh`;
    const { lab, inputs } = labWithBigData({ twists: { 'execute:*': work } });
    await lab.init(...inputs);
    await lab.replab('run');
    expect((await lab.json('status')).result).toBe('replicated');

    const grown = Buffer.concat([BIG, Buffer.from('more\n')]);
    const expectSound = (folder) => {
      expect(digestAt(folder, 'data/big.bin')).toBe(digestOf(grown));
      expect(digestAt(folder, odd)).toBe(digestOf(BIG));
      expect(statSync(join(folder, odd)).mode & 0o100).toBe(0o100);
      expect(lab.git('-C', folder, 'status', '--porcelain')).toBe('');
      const small = ['code/sub/small', 'code/#a "b" c é.bin'];
      const filters = lab.git('-C', folder, 'check-attr', 'filter', ...small);
      expect(filters.match(/\w+$/gm)).toEqual(['unset', 'unset']);
    };
    expectSound(lab.folder);
    expect(lab.git('show', 'HEAD:data/big.bin')).toBe(pointerTo(grown));
    expect(lab.git('show', `HEAD:${odd}`)).toBe(pointerTo(BIG));

    lab.git('checkout', '-q', lab.git('rev-list', '--max-parents=0', 'HEAD'));
    expect(digestAt(lab.folder, 'data/big.bin')).toBe(digestOf(BIG));
    lab.git('switch', '-q', 'main');
    appendFileSync(join(lab.folder, 'data/big.bin'), 'a slip');
    lab.git('checkout', '-q', 'data/big.bin');
    expectSound(lab.folder);

    const [remote, clone] = [join(lab.desk, 'remote.git'), join(lab.desk, 'clone')];
    lab.git('init', '-q', '--bare', '--initial-branch=main', remote);
    lab.git('remote', 'add', 'origin', `file://${remote}`);
    lab.git('push', '-q', 'origin', 'main');
    lab.git('lfs', 'install', '--skip-repo');
    lab.git('clone', '-q', `file://${remote}`, clone);
    expectSound(clone);

    const head = lab.git('rev-parse', 'HEAD');
    rmSync(lab.folder, { recursive: true });
    expect(await lab.json('rebuild')).toMatchObject([{ head }]);
    expectSound(lab.folder);
  });

  it('shows as a pointer without git-lfs, which is said once, until a rebuild with it', async () => {
    const programs = ['git', 'nats-server', 'flock', 'setpriv'];
    const PATH = folderWith(Object.fromEntries(programs.map((p) => [p, { link: which(p) }])));
    const { lab, inputs } = labWithBigData({ env: { PATH } });
    const start = ['--paper', 'paper.md', '--scope', 'All', '--agent', 'command:agent'];
    const { err } = await lab.replab('init', '--name', 'study', ...start, ...inputs);
    expect(err).toContain('install git-lfs and run `replab rebuild`');
    expect((await lab.replab('comment', 'Hello.')).err).not.toContain('git-lfs');
    expect(lab.read('data/big.bin')).toBe(`${pointerTo(BIG)}\n`);
    expect(lab.git('status', '--porcelain')).toBe('');

    const env = { PATH: process.env.PATH };
    const status = () => execFileSync('git', ['status', '-s'], { cwd: lab.folder, env }).toString();
    expect(status()).toBe('');
    expect(await lab.start(['rebuild'], { env }).ended).toMatchObject({ code: 0, err: '' });
    expect([digestAt(lab.folder, 'data/big.bin'), status()]).toEqual([digestOf(BIG), '']);

    await lab.replab('rebuild');
    expect(lab.read('data/big.bin')).toBe(`${pointerTo(BIG)}\n`);
    expect([lab.git('status', '--porcelain'), lab.has('.set-aside')]).toEqual(['', false]);
  });

  it("is set aside if a human edited it, and a rebuild mends git-lfs's copy", async () => {
    const { lab, inputs } = labWithBigData();
    await lab.init(...inputs);
    const oid = digestOf(BIG);
    const object = `.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;
    writeFiles(lab.folder, { 'data/big.bin': 'mine' });
    expect(digestAt(lab.folder, object)).toBe(oid);
    writeFiles(lab.folder, { [object]: Buffer.alloc(BIG.length) });
    await lab.replab('rebuild');
    expect(lab.read('.set-aside/event-1/data/big.bin')).toBe('mine');
    expect([object, 'data/big.bin'].map((path) => digestAt(lab.folder, path))).toEqual([oid, oid]);
  });
});
