import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from './support/folders.ts';
import { newLab, NO_PDFS } from './support/lab.ts';

async function examine(options) {
  const { code, out } = await newLab(options).attempt('doctor', '--json');
  const { ok, checks } = JSON.parse(out);
  return { code, out, ok, named: Object.fromEntries(checks.map((check) => [check.name, check])) };
}

it('finds a working lab, renders a document in its sandbox, and shows no secret', async () => {
  const { code, out, ok, named } = await examine({
    settings: '[sandbox]\nruntime = "bubblewrap"\nmemory = "2 GiB"\n',
    env: { ANTHROPIC_API_KEY: 'a-dummy-key', HTTPS_PROXY: 'http://me:a-password@127.0.0.1:9' },
  });
  expect([code, ok]).toEqual([0, true]);
  expect(named).toMatchObject({
    git: { status: 'ok', found: expect.stringMatching(/^2\.\d+/) },
    runtime: { status: 'ok', found: 'bubblewrap' },
    memory: { found: expect.stringContaining('2 GiB') },
    PDFs: { status: 'ok', found: expect.stringContaining('rendered') },
    proxy: { found: expect.stringContaining('127.0.0.1:9') },
    'claude-code': { status: 'ok' },
    codex: { status: 'unused', fix: expect.stringContaining('OPENAI_API_KEY') },
  });
  expect(out).not.toMatch(/a-dummy-key|a-password/);
});

it('names everything that is wrong at once, each with its fix', async () => {
  const PATH = folderWith();
  symlinkSync(process.execPath, join(PATH, 'node'));
  const { code, ok, named } = await examine({
    settings: '[sandbox]\nmemroy = "2 GiB"\n',
    env: {
      PATH,
      ALL_PROXY: 'socks5://127.0.0.1:9',
      OPENAI_API_KEY: 'two words',
      REPLAB_NATS_URL: 'http://',
      REPLAB_DATABASE_URL: 'postgres://me:a-password@127.0.0.1:9/lab',
    },
  });
  expect([code, ok]).toEqual([3, false]);
  expect(named).toMatchObject({
    settings: { status: 'failed', found: expect.stringContaining('did you mean "memory"') },
    git: { status: 'failed', fix: expect.stringContaining('git') },
    NATS: { status: 'failed' },
    database: { status: 'failed', found: expect.stringContaining('lab at 127.0.0.1:9') },
    runtime: { status: 'failed', fix: expect.stringContaining('bubblewrap') },
    'passed over': { status: 'warning', found: expect.stringContaining('ALL_PROXY') },
    codex: { status: 'failed' },
  });
  expect(Object.values(named).filter(({ status, fix }) => status !== 'ok' && !fix)).toEqual([]);
});

it('fails a lab whose own folder is there but cannot be used', async () => {
  const REPLAB_HOME = folderWith({ 'lab/sandboxes': 'A file' });
  const { code, named } = await examine({ env: { REPLAB_HOME } });
  expect([code, named.folder.status]).toEqual([3, 'failed']);
  expect(named.folder.fix).toContain('REPLAB_HOME');
});

it('prints a table for a human', async () => {
  const { out } = await newLab({ settings: NO_PDFS }).replab('doctor');
  expect(out).toMatch(
    /warning +claude-code .*ANTHROPIC_API_KEY is not set\n +Run `export ANTHROPIC_API_KEY/,
  );
  expect(out).toMatch(/\nThe lab can run, with \d+ warnings\.\n$/);
});
