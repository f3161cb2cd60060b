// What makes `status` and `list` quick must never change what they say.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { newLab, until } from './support/lab.ts';
import { startNats } from './support/nats.ts';

/** Says so if the process connects to more than the lab's socket, as it must to read the log itself. */
const PROBE = `const { prototype } = require('net').Socket, { connect } = prototype;
let connections = 0;
prototype.connect = function (...words) { connections++; return connect.apply(this, words); };
process.on('exit', () => connections > 1 && console.error('read the log'));`;

it('has a lab that is up answer `status`, in the words that the command would use', async () => {
  const lab = newLab();
  await lab.init();
  await lab.init('--name', 'other');
  const { pid } = await lab.json('up');
  const waits = async (name) => (await lab.json('status', name)).checkpoint === 'plan';
  await until(
    async () => (await waits('study')) && (await waits('other')) && lab.has('plan/plan.md'),
  );
  writeFileSync(join(lab.desk, 'probe.cjs'), PROBE);
  const status = (words, { cwd = lab.desk, ...env } = {}) =>
    lab.start(['status', ...words], {
      cwd,
      env: { NODE_OPTIONS: `-r "${lab.desk}/probe.cjs"`, ...env },
    }).ended;

  for (const flags of [[], ['--json']]) {
    // A flag that the lab is not asked about has the command do the work.
    const own = await status([...flags, '--', 'study']);
    expect(own).toMatchObject({ code: 0, err: 'read the log\n' });
    expect(await status([...flags, 'study'])).toEqual({ ...own, err: '' });
    expect(await status(flags, { cwd: join(lab.folder, 'paper') })).toEqual({ ...own, err: '' });
  }
  expect(await status(['study'], { TZ: 'Asia/Tokyo' })).toMatchObject({
    code: 0,
    err: 'read the log\n',
  });
  expect(await status(['stduy'])).toMatchObject({
    code: 2,
    out: '',
    err: expect.stringContaining('Did you mean study?'),
  });

  process.kill(pid, 'SIGSTOP');
  const unanswered = await status(['study']).finally(() => process.kill(pid, 'SIGCONT'));
  expect(unanswered).toMatchObject({
    code: 0,
    out: expect.stringContaining('study'),
    err: 'read the log\n',
  });
});

it('has `list` fold only what has changed, and trust no rows of another log', async () => {
  const lab = newLab();
  for (const name of ['a', 'b', 'c', 'd', 'e']) await lab.init('--name', name);
  const file = join(lab.home, 'lab', 'list.json');
  const listed = async () =>
    (await lab.json('list')).map(({ name, status }) => `${name} ${status}`);
  const fresh = await listed();
  const plant = (change = {}) => {
    const memo = JSON.parse(readFileSync(file, 'utf8'));
    for (const [, { summary }] of memo.rows) summary.status = 'planted';
    writeFileSync(file, JSON.stringify({ ...memo, ...change }));
  };

  plant();
  await lab.replab('cancel', 'b');
  await lab.init('--name', 'f');
  const truth = [...fresh.with(1, 'b abandoned'), fresh[0].replace('a', 'f')];
  expect(await listed()).toEqual(truth.map((row) => row.replace(/(?<=^[acde] ).*/, 'planted')));

  for (const change of [{ digest: 'f'.repeat(64) }, { sequence: 1e6 }, { author: 'another' }]) {
    plant(change);
    expect(await listed()).toEqual(truth);
  }
  for (const spoil of [() => writeFileSync(file, '{"rows": ['), () => rmSync(file)]) {
    spoil();
    expect(await listed()).toEqual(truth);
  }
});

it('lists a shared lab from a home that cannot be made', async () => {
  const nats = await startNats();
  onTestFinished(nats.stop);
  const env = { REPLAB_NATS_URL: nats.url };
  await newLab({ env }).init();
  const reader = newLab({ env: { ...env, REPLAB_HOME: '/dev/null/home' } });
  expect(await reader.json('list')).toMatchObject([{ name: 'study' }]);
});
