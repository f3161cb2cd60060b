// The benchmark's story at a small size, counted and not timed.
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeEndedCaches } from '@replab/host';
import { digestOf, removeFolder } from '@replab/workspace';
import { expect, it, vi } from 'vitest';
import { stampsWillTell } from '../libs/workspace/src/stamps.ts';
import {
  layOutWorkspace,
  snapshotLeftBehind,
} from '../services/session-runner/src/files/workspace.ts';
import { folderWith, writeFiles } from './support/folders.ts';
import { newLab, NO_PDFS, turns } from './support/lab.ts';
import { openLab } from './support/open-lab.ts';

const LARGE = randomBytes(12 * 1024 ** 2);
const SMALL = Array.from({ length: 300 }, (_, n) => [`results/${n}`, randomBytes(1000)]);
const FILES = { 'data/large': LARGE, ...Object.fromEntries(SMALL) };
const ANYTHING = () => undefined;

/** The kernel's count of all that this process has read, from files and sockets alike. */
const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))[1]);

async function project() {
  const { lab, add, state } = await openLab();
  const [replication, { blobs }] = [await state(), lab.bus];
  const [uploads, downloads] = [vi.spyOn(blobs, 'put'), vi.spyOn(blobs, 'stream')];
  let [base, started] = [new Map(), 0];

  async function start(role = 'ra') {
    const folder = await lab.home.privateFolder('work', `session-${++started}`);
    const workspace = await layOutWorkspace(lab, { state: replication, role, base, folder });
    return { own: folder, base, ...workspace };
  }
  async function session(work, role = 'ra') {
    [uploads, downloads].forEach((spy) => spy.mockClear());
    const workspace = await start(role);
    await work(workspace);
    const before = bytesRead();
    base = (await workspace.snapshot(blobs, ANYTHING)).tree;
    const read = bytesRead() - before;
    await workspace.release();
    await removeFolder(workspace.own);
    return { read, uploads: uploads.mock.calls.length, downloads: downloads.mock.calls.length };
  }
  const caches = () => readdirSync(join(lab.home.root, 'lab', 'cache'));
  const cancel = () => add(() => ({ type: 'replication.cancelled', data: {} }));
  return { lab, start, session, caches, cancel, downloads };
}

it('neither reads nor sends again what a later session leaves alone', async ({ skip }) => {
  const { session } = await project();
  const first = await session(({ folder }) => writeFiles(folder, FILES));
  expect(first).toMatchObject({ uploads: 301, downloads: 0 });
  expect(first.read).toBeGreaterThan(LARGE.length);

  const second = await session(({ folder }) => {
    expect(digestOf(readFileSync(join(folder, 'data/large')))).toBe(digestOf(LARGE));
  }, 'advisor');
  const third = await session(({ folder }) => writeFiles(folder, { 'results/7': 'changed' }));
  expect([second, third]).toMatchObject([
    { uploads: 0, downloads: 0 },
    { uploads: 1, downloads: 0 },
  ]);
  const readsAll = !(await stampsWillTell(folderWith(), 0)) && !process.env.CI;
  skip(readsAll, 'Reads are not counted: set TMPDIR to a folder on a local disk.');
  // Less than a tenth of even the small files.
  expect(Math.max(second.read, third.read)).toBeLessThan(30_000);
});

it("snapshots a dead runner's folder, and starts the next session without its edits", async () => {
  const { lab, start, session } = await project();
  await session(({ folder }) => writeFiles(folder, { a: 'first' }));
  const dead = await start();
  writeFiles(dead.folder, { a: 'other', '.gitignore': 'b', b: '' });
  const { tree, dropped } = await snapshotLeftBehind(lab.bus.blobs, dead.own, dead.base, ANYTHING);
  expect([tree.get('a').digest, dropped[0].path]).toEqual([digestOf(Buffer.from('other')), 'b']);

  await removeFolder(dead.own);
  await session(({ folder }) => expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('first'));
});

it('waits for the files of a session that is still being cleared away', async () => {
  const { lab, start, session, downloads } = await project();
  await session(({ folder }) => writeFiles(folder, { a: 'first' }));
  const ending = await start();
  const asked = vi.spyOn(lab.presence, 'isAlive');
  const next = start();
  await vi.waitUntil(() => asked.mock.calls.length > 0, { timeout: 30_000 });
  await ending.release();
  expect([readdirSync((await next).folder), downloads.mock.calls]).toEqual([['a'], []]);
});

it("keeps a project's cache until the replication ends, even if a session has it then", async () => {
  const { lab, session, caches, cancel } = await project();
  await session(({ scratch }) => {
    writeFiles(scratch, { weights: '1' });
    chmodSync(scratch, 0);
  });
  await lab.home.privateFolder('cache', 'gone.1');
  await removeEndedCaches(lab);
  expect(caches()).toEqual([expect.stringMatching(/^budworm\./)]);

  await session(async ({ scratch }) => {
    await cancel();
    await removeEndedCaches(lab, 'budworm');
    expect([caches(), existsSync(join(scratch, 'weights'))]).toEqual([[], true]);
  });
  expect(caches()).toEqual([]);
});

const LOOK =
  'echo "[$(ls -A "$REPLAB_SCRATCH")]" > "$kept.scratch"; touch "$REPLAB_SCRATCH/$REPLAB_ROLE"';
const IS_EMPTY = 'test -z "$(ls -A "$REPLAB_SCRATCH")"';

it("shares $REPLAB_SCRATCH among the Assistant's sessions alone", async () => {
  const lab = newLab({
    twists: {
      'execute:*:1': `${LOOK}; echo '${IS_EMPTY} && mkdir out && echo 1 > out/a' > job.sh
        if [ -e out/a ]; then finish failed Again; else echo out > .gitignore
        finish wait Waiting ', "jobs": [{"script": "job.sh", "outputs": ["out"]}]'; fi`,
      'execute:*': `${LOOK}; echo '${IS_EMPTY}' > setup.sh; touch out/b; usual`,
      '*': `${LOOK}; usual`,
    },
  });
  await lab.init('--involvement', 'autonomous');
  await lab.replab('run');
  const seen = ['code/seen/execute-2', 'plan/seen/review-1', 'peer-review/seen/peer-review-1'];
  expect(seen.map((path) => lab.read(`${path}.scratch`))).toEqual(['[ra]\n', '[]\n', '[]\n']);
  const { result, jobs, sessions } = await lab.json('status');
  expect([result, jobs[0].state, lab.git('ls-files', 'out')]).toEqual([
    'replicated',
    'COMPLETED',
    'out/a',
  ]);
  expect(sessions.flatMap(({ dropped }) => dropped)).toEqual([
    { path: 'out/b', reason: '.gitignore names it' },
  ]);
});

it('fails an attempt that passes a limit and says why, and can keep the scratch from the next', async () => {
  const lab = newLab({
    settings: `${NO_PDFS}[sessions]\nshared_scratch = false\n`,
    twists: {
      'execute:*:1': `${LOOK}; truncate -s 9G data/huge; usual`,
      'execute:*': `${LOOK}; usual`,
    },
  });
  await lab.init('--involvement', 'autonomous');
  await lab.replab('run', '--max-sessions', '4');
  expect(turns(await lab.json('status')).slice(2)).toEqual([
    'execute add invalid',
    'execute add done',
  ]);
  expect(lab.read('code/seen/execute-2.brief')).toContain(
    'data/huge is 9 GiB, over the limit of 8 GiB',
  );
  expect(lab.read('code/seen/execute-2.scratch')).toBe('[]\n');
});
