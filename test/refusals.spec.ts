import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith, writeFiles } from './support/folders.ts';
import { newLab, NO_PDFS } from './support/lab.ts';

function expectRefusal({ code, out, err }, status, words) {
  expect({ code, out }, err).toEqual({ code: status, out: '' });
  expect(err).toMatch(words);
  expect(err).not.toMatch(/^\s+at /m);
}

it('refuses a bad init with its remedy, and makes nothing', async () => {
  const lab = newLab();
  writeFiles(lab.desk, { 'empty.md': '' });
  const cases = [
    [['--paper', 'absent.pdf'], /absent\.pdf/],
    [['--paper', 'empty.md'], /empty/],
    [['--name', '../Étude 1'], /such as etude-1/],
    [['--scope', ' '], /--scope is empty/],
    [['--token-budget', 'lots'], /like 500k/],
    [['--involvement', 'never'], /every-phase/],
    [['--data', 'absent.csv'], /absent\.csv/],
    [['--code', 'absent'], /absent/],
    [['--agent', 'command:absent'], /absent/],
    [['--code', '.'], /keeps its keys/],
    [['--data', 'my lab é/lab/server'], /keeps its keys/],
    [['Table', '2'], /in quotes/],
  ];
  for (const [flags, words] of cases) {
    expectRefusal(
      await lab.attempt('init', '--paper', 'paper.md', '--scope', 'All', ...flags),
      2,
      words,
    );
  }
  expect(await lab.json('list')).toEqual([]);
  expect(existsSync(join(lab.home, 'projects'))).toBe(false);
});

it('refuses what cannot be done to a replication as it stands, and appends nothing', async () => {
  const lab = newLab();
  expectRefusal(await lab.attempt('status'), 2, /replab init/);
  const { event } = await lab.init();
  writeFiles(lab.home, { 'projects/mine/notes.txt': 'Mine' });
  const init = ['init', '--paper', 'paper.md', '--scope', 'All', '--name'];
  const cases = [
    [[...init, 'Study'], /already a replication called study[^]*--name/],
    [[...init, 'mine'], /already exists/],
    [['approve', '--phase', 'plan'], /not open[^]*replab run study/],
    [['reject', '--phase', 'plan'], /--message/],
    [['approve', 'plan'], /--phase[^]*study has none open/],
    [['comment', 'two', 'words'], /in quotes/],
    [['resume'], /not paused/],
    [['status', 'stdy'], /Did you mean study/],
    [['status', '--at', '99'], /from 1 to/],
    [['comment', 'study'], /no text/],
    [['events', '--type', 'session.finishd'], /Did you mean session\.finished/],
    [['run', '--max-sessions', '0'], /whole number from 1/],
    [['service', 'gate'], /checkpoint-gate/],
  ];
  for (const [words, said] of cases) expectRefusal(await lab.attempt(...words), 2, said);
  expect(await lab.json('status')).toMatchObject({ event });
});

it('finds the replication from the folder that a command is typed in', async () => {
  const lab = newLab();
  await lab.init();
  const other = await lab.json(
    'init',
    '--paper',
    'paper.md',
    '--scope',
    'All',
    '--compute-budget',
    '8 gpu hours',
  );
  expect(other).toMatchObject({ name: 'doubling-works', budgets: { total_compute_hours: 8 } });
  expectRefusal(await lab.attempt('status'), 2, /doubling-works, study/);
  const inside = await lab.start(['status', '--json'], { cwd: join(lab.folder, 'data') }).ended;
  expect(JSON.parse(inside.out).name).toBe('study');
});

it('says that there is no key, or no sandbox, before any attempt is used', async () => {
  const lab = newLab();
  const { event } = await lab.init('--agent', 'claude-code');
  expectRefusal(await lab.attempt('run'), 3, /ANTHROPIC_API_KEY/);
  expectRefusal(await lab.attempt('run', '--daemon'), 3, /ANTHROPIC_API_KEY/);

  writeFiles(lab.home, { 'replab.toml': '[sandbox]\nruntime = "docker"\n' });
  const env = { ANTHROPIC_API_KEY: 'dummy', DOCKER_HOST: `unix://${lab.desk}/absent.sock` };
  for (const command of ['run', 'up']) {
    expectRefusal(await lab.start([command], { env }).ended, 3, /Docker/);
  }
  expect(await lab.json('status')).toMatchObject({ event, sessions: [] });
});

it('starts nothing when a setting is unknown or the server cannot start', async () => {
  const lab = newLab({ settings: '\uFEFF[sandbox]\r\nruntim = "docker"\r\n' });
  expectRefusal(await lab.attempt('list'), 2, /runtim[^]*runtime/);
  expect(readdirSync(lab.home)).toEqual(['replab.toml']);

  writeFiles(lab.home, { 'replab.toml': NO_PDFS });
  const broken = '#!/bin/sh\n[ "$1" = --version ] || { echo No room left >&2; exit 1; }\n';
  const env = {
    PATH: `${folderWith({ 'nats-server': { executable: broken } })}:${process.env.PATH}`,
  };
  expectRefusal(await lab.start(['list'], { env }).ended, 3, /did not start: No room left/);
});

it('says why a file in comments/ was not taken, and leaves it there', async () => {
  const lab = newLab();
  await lab.init();
  writeFiles(lab.folder, {
    'comments/huge.md': 'x'.repeat(70_000),
    'comments/notes.pdf': '%PDF-1.7',
    'comments/link.md': { link: '../../../replab.toml' },
    'comments/.notes.md.swp': 'x',
  });
  expect((await lab.replab('status')).out).toMatch(/Not taken in: .*huge\.md/);
  const { err } = await lab.replab('run');
  for (const name of ['huge.md', 'notes.pdf', 'link.md'])
    expect(err).toContain(`${name} was not taken`);
  expect(err).not.toContain('swp');
  expect([lab.git('ls-files', 'comments'), lab.has('comments/huge.md')]).toEqual(['', true]);
});
