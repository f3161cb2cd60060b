import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MemoryBlobs } from '@replab/workspace/testing';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { folderWith, textsOf, writeFiles } from '../../../../test/support/folders.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { readCode } from './code.ts';

beforeEach(() => {
  vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  vi.stubEnv('no_proxy', '127.0.0.1');
});
afterEach(() => vi.unstubAllEnvs());

function repositoryWith(files) {
  const folder = folderWith();
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org'];
  const git = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'pipe' })
      .toString()
      .trim();
  const commit = (changes) => {
    writeFiles(folder, changes);
    git('add', '--all');
    git('commit', '--message', 'Change');
    return git('rev-parse', 'HEAD');
  };
  git('init');
  return { folder, git, commit, url: pathToFileURL(folder).href, first: commit(files) };
}

async function read(source) {
  const blobs = new MemoryBlobs();
  const code = await readCode(blobs, source);
  return { ...code, files: textsOf(blobs, code.tree) };
}

/** Serves a repository's files over HTTP on loopback, to the user "me" with the password "secret". */
async function serve({ folder, git }) {
  git('update-server-info');
  const server = createServer(({ url, headers }, response) => {
    const file = join(folder, url.replace(/\?.*/, ''));
    if (headers.authorization !== `Basic ${btoa('me:secret')}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="code"' }).end();
    } else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}/.git`;
}

describe('a git URL', () => {
  it('gives the files of its newest commit under upstream/, byte for byte', async () => {
    const { url, commit, folder } = repositoryWith({ 'fit é.R': 'old\n' });
    const revision = commit({
      'fit é.R': 'new $Id$\n',
      '.gitattributes': '* text eol=crlf ident\n',
      'run.sh': { executable: 'x\n' },
    });
    writeFiles(folder, { uncommitted: 'x' });
    const code = await read(url);
    expect(code).toMatchObject({ source: url, revision, notes: [] });
    expect(code.files).toEqual({
      'upstream/fit é.R': 'new $Id$\n',
      'upstream/.gitattributes': '* text eol=crlf ident\n',
      'upstream/run.sh': 'x\n',
    });
    expect(code.tree.get('upstream/run.sh').mode).toBe('executable');
  });

  it('is pinned to the tag, branch or commit after its "#"', async () => {
    const { url, git, commit, first } = repositoryWith({ a: 'old' });
    git('tag', '--annotate', '--message', 'Published', 'v1');
    git('branch', 'paper/final');
    commit({ a: 'new' });
    for (const ref of ['v1', 'paper/final', first, first.slice(0, 8)]) {
      const code = await read(`${url}#${ref}`);
      expect(code).toMatchObject({ source: url, revision: first, files: { 'upstream/a': 'old' } });
    }
    for (const ref of ['v2', 'abcdef12', 'a'.repeat(40)]) {
      expect((await refusalOf(read(`${url}#${ref}`))).message).toContain(`or commit "${ref}"`);
    }
  });

  it('is fetched with its credentials, which are not recorded', async () => {
    const repository = repositoryWith({ a: '1' });
    const address = await serve(repository);
    const code = await read(`http://me:secret@${address}`);
    expect(code).toMatchObject({ source: `http://${address}`, revision: repository.first });
    expect(JSON.stringify(code)).not.toContain('secret');
  });

  it.each(['', 'me:hunter2@', 'hunter2@'])(
    'with the credentials "%s" is refused with no prompt, no secret shown and no folder left',
    async (credentials) => {
      const address = await serve(repositoryWith({ a: '1' }));
      const askpass = folderWith({ ask: { executable: '#!/bin/sh\ntouch "$0.ran"\n' } });
      const temporary = folderWith();
      vi.stubEnv('GIT_ASKPASS', join(askpass, 'ask'));
      vi.stubEnv('TMPDIR', temporary);
      const { message } = await refusalOf(read(`http://${credentials}${address}`));
      expect(message).toMatch(/could not be fetched.*(Authentication|could not read)/);
      expect(message).not.toContain('hunter2');
      expect([readdirSync(askpass), readdirSync(temporary)]).toEqual([['ask'], []]);
    },
  );

  it('tells of the submodules and Git LFS files that it lacks', async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 12345\n`;
    const { url, git, first } = repositoryWith({ 'weights.pt': pointer });
    git('update-index', '--add', '--cacheinfo', `160000,${first},vendor/lib`);
    git('commit', '--message', 'Add a submodule');
    expect((await read(url)).notes).toEqual([
      expect.stringMatching(/submodules: vendor\/lib\./),
      expect.stringMatching(/LFS files: weights\.pt\./),
    ]);
  });

  it('with no commits, or no repository, is refused', async () => {
    const folder = folderWith();
    expect((await refusalOf(read(`file://${folder}`))).message).toMatch(/not appear to be a git/);
    execFileSync('git', ['init', '--quiet', folder]);
    expect((await refusalOf(read(`file://${folder}`))).message).toMatch(/no default branch/);
  });
});

describe('a folder', () => {
  it('that is a clean clone is pinned to its commit, without what git ignores', async () => {
    const { folder, first } = repositoryWith({ a: '1', '.gitignore': '.env\nout/\n' });
    writeFiles(folder, { '.env': 'KEY=1', 'out/big': 'x' });
    const code = await read(folder);
    expect(code).toMatchObject({ source: basename(folder), revision: first });
    expect(Object.keys(code.files)).toEqual(['upstream/.gitignore', 'upstream/a']);
    expect(code.notes).toEqual([expect.stringMatching(/git ignores: \.env, out\./)]);
  });

  it('with uncommitted changes is copied as it stands, and says so', async () => {
    const { folder, first } = repositoryWith({ a: '1', b: '2' });
    writeFiles(folder, { a: 'repaired', 'new é': '3' });
    rmSync(join(folder, 'b'));
    const code = await read(folder);
    expect(code.files).toEqual({ 'upstream/a': 'repaired', 'upstream/new é': '3' });
    expect(code.revision).toBe(`${first}-dirty`);
    expect(code.notes).toEqual([expect.stringMatching(/uncommitted.*: a, b, new é\./)]);
  });

  it('inside a repository is judged by its own files alone', async () => {
    const { folder, first } = repositoryWith({ 'é code/a': '1', b: '2', '.gitignore': '*.log' });
    writeFiles(folder, { b: 'changed', 'é code/x.log': '', 'loose/c': '3' });
    const code = await read(join(folder, 'é code'));
    expect([code.revision, code.files]).toEqual([first, { 'upstream/a': '1' }]);
    expect((await read(join(folder, 'loose'))).revision).toBeNull();
  });

  it('outside git has no revision, and says what was left out', async () => {
    const code = await read(folderWith({ a: '1', 'node_modules/b': '2' }));
    expect([code.revision, code.files]).toEqual([null, { 'upstream/a': '1' }]);
    expect(code.notes.join('\n')).toMatch(/Left out upstream\/node_modules.*\n.*no git commit/);
  });

  it('that is a bare repository gives its files, not its objects', async () => {
    const { folder, first } = repositoryWith({ a: '1' });
    const code = await read(join(folder, '.git'));
    expect([code.revision, code.files]).toEqual([first, { 'upstream/a': '1' }]);
  });

  it('cannot make git run the commands in its own settings', async () => {
    const { folder, git, first } = repositoryWith({ a: '1', '.gitattributes': 'a filter=x' });
    const marks = folderWith();
    git('config', 'filter.x.clean', `touch ${marks}/filter; cat`);
    git('config', 'filter.x.required', 'true');
    git('config', 'core.fsmonitor', `touch ${marks}/monitor; false`);
    utimesSync(join(folder, 'a'), 1, 1);
    expect((await read(folder)).revision).toBe(first);
    expect(readdirSync(marks)).toEqual([]);
    git('status');
    expect(readdirSync(marks)).toEqual(['filter', 'monitor']);
  });

  it('is read rightly from inside a git hook of another repository', async () => {
    const [{ folder, first }, other] = [repositoryWith({ a: '1' }), repositoryWith({ b: '2' })];
    vi.stubEnv('GIT_DIR', join(other.folder, '.git'));
    expect((await read(folder)).revision).toBe(first);
  });

  it('that is missing, empty or a file is refused', async () => {
    const folder = folderWith({ 'code.zip': 'PK' });
    expect((await refusalOf(read(join(folder, 'gone')))).message).toMatch(/does not exist/);
    expect((await refusalOf(read(folderWith()))).message).toMatch(/holds no files/);
    expect((await refusalOf(read(join(folder, 'code.zip')))).remedy).toMatch(/unpack/);
  });

  it('on a machine without git is refused as something the machine lacks', async () => {
    const folder = folderWith({ a: '1' });
    vi.stubEnv('PATH', folder);
    expect((await refusalOf(read(folder))).code).toBe('machine-lacks');
  });
});
