import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, it } from 'vitest';
import { writeFiles } from './support/folders.ts';
import { newLab } from './support/lab.ts';

const AUTONOMOUS = ['--involvement', 'autonomous'];

it('gives the same commit ids and state file after the folder is deleted', async () => {
  const odd = `echo x | put 'code/a "quoted" name é.txt'; ln -s ../data code/link; ln -s x code/.gitmodules
    printf 'a\\r\\n' > code/crlf.txt; echo '* text=auto' > code/.gitattributes
    echo results > .gitignore; echo 1 | put results/kept; chmod +x code/crlf.txt; usual`;
  const lab = newLab({ twists: { 'execute:*': odd } });
  await lab.init(...AUTONOMOUS);
  await lab.replab('run', '--max-sessions', '4');
  const snapshot = () => [lab.git('log', '--format=%H'), lab.read('.replication-state.toml')];
  const before = snapshot();
  expect(parse(before[1]).project.event).toBe((await lab.json('status')).event);

  rmSync(lab.folder, { recursive: true });
  writeFiles(lab.desk, {
    '.gitconfig': '[core]\nautocrlf = true\n[init]\ndefaultBranch = trunk\n',
  });
  await lab.start(['rebuild'], { env: { TZ: 'Asia/Tokyo', GIT_AUTHOR_NAME: 'Else' } }).ended;
  expect(snapshot()).toEqual(before);
  expect(lab.read('code/crlf.txt')).toBe('a\r\n');
  expect(lab.git('ls-files', 'results')).toBe('results/kept');
  expect(lab.git('status', '--porcelain')).toBe('');
  expect(lab.git('fsck', '--strict')).toBe('');
});

it("never overwrites a human's files or commits", async () => {
  const lab = newLab();
  await lab.init(...AUTONOMOUS);
  writeFiles(lab.folder, { 'plan/plan.md': 'My plan', reports: 'A file', 'mine.txt': 'Mine' });
  lab.git('add', 'mine.txt');
  lab.git('-c', 'user.name=Me', '-c', 'user.email=me@example.org', 'commit', '-qm', 'Mine');
  const mine = lab.git('rev-parse', '--short=12', 'HEAD');

  const { err } = await lab.replab('run');
  const setAside = [...err.matchAll(/is now (\S+)\./g)].map(([, path]) => lab.read(path));
  expect(setAside).toEqual(['My plan', 'A file']);
  expect(err).toContain(`set-aside/${mine}`);
  expect(lab.git('show', `set-aside/${mine}:mine.txt`)).toBe('Mine');
  expect(lab.git('status', '--porcelain')).toBe('?? mine.txt');
});

it('takes no decision while another branch is checked out, and lets the human come back', async () => {
  const lab = newLab();
  await lab.init();
  lab.git('switch', '-qc', 'mine');
  expect((await lab.replab('run')).err).toContain('git switch main');
  expect([(await lab.attempt('approve', '--phase', 'plan')).code, lab.has('plan')]).toEqual([
    2,
    false,
  ]);

  lab.git('switch', '-q', 'main');
  await lab.replab('comment', 'Back.');
  lab.git('checkout', '-q', 'HEAD~1');
  lab.git('switch', '-q', 'main');
  await lab.replab('approve', '--phase', 'plan');
  expect([lab.git('status', '--porcelain'), lab.has('.set-aside')]).toEqual(['', false]);
});

it('leaves a repository around the home alone when its own is damaged', async () => {
  const lab = newLab();
  const outer = (...words) => execFileSync('git', words, { cwd: lab.desk, encoding: 'utf8' });
  outer('init', '-q');
  await lab.init();
  writeFiles(lab.folder, { '.git/HEAD': '' });
  expect(await lab.attempt('rebuild')).toMatchObject({
    code: 1,
    err: expect.stringContaining('move the folder away'),
  });
  expect(outer('for-each-ref')).toBe('');
});

it('goes on while git is locked, says so, and catches up afterwards', async () => {
  const lab = newLab();
  await lab.init(...AUTONOMOUS);
  writeFiles(lab.folder, { '.git/index.lock': '' });
  const { out, err } = await lab.replab('run');
  expect(out).toContain('study is completed');
  expect(err).toMatch(/out of date.*index\.lock/);
  rmSync(join(lab.folder, '.git/index.lock'));
  await lab.replab('run');
  expect([lab.subjects().at(-1), lab.git('status', '--porcelain')]).toEqual([
    '[lab] Completed: REPLICATED',
    '',
  ]);
});

it("does not take the files of lost events for a human's after the log is restored", async () => {
  const lab = newLab();
  await lab.init();
  await lab.replab('run');
  const [store, backup] = [join(lab.home, 'lab/server/store'), join(lab.desk, 'backup')];
  cpSync(store, backup, { recursive: true });
  await lab.replab('approve', '--phase', 'plan');
  await lab.replab('run', '--max-sessions', '1');
  rmSync(store, { recursive: true });
  cpSync(backup, store, { recursive: true });

  const { err } = await lab.replab('approve', '--phase', 'plan');
  expect(err).toMatch(/is now \.set-aside\/\S+\/plan\/workplan\.md/);
  expect([lab.subjects().at(-1), lab.git('status', '--porcelain')]).toEqual([
    '[human] Checkpoint plan: APPROVED',
    '',
  ]);
});

it("commits a human's new file in plan/ whatever the Assistant has git ignore", async () => {
  const lab = newLab({ twists: { 'execute:*': "usual; echo '*.csv' > .gitignore" } });
  await lab.init();
  await lab.replab('run');
  await lab.replab('approve', '--phase', 'plan');
  await lab.replab('run');
  writeFiles(lab.folder, { 'plan/targets.csv': 'a,b', 'comments/#1 Table 3.md': 'Look.' });
  await lab.replab('approve', '--phase', 'final');
  expect(lab.git('ls-files', 'comments', 'plan/*.csv')).toBe(
    'comments/#1 Table 3.md\nplan/targets.csv',
  );
});

it('takes no comment from a folder that was dropped in by mistake', async () => {
  const lab = newLab();
  await lab.init();
  const files = Array.from({ length: 51 }, (_, index) => [`comments/code/${index}.py`, 'pass']);
  writeFiles(lab.folder, Object.fromEntries(files));
  expect((await lab.replab('pause')).err).toContain('over 50 new files');
  expect(lab.subjects()).toHaveLength(1);
});
