import { describe, expect, it } from 'vitest';
import { capture, CAPTURES } from '../../../../test/support/slurm-captures.ts';
import { gpusIn, hasEnded, parseAccounts, parseQueue, parseSubmitted } from './rows.ts';

const brief = ({ id, tasks, state, exitCode, seconds, gpus }) =>
  [tasks ? `${id}_${tasks}` : id, state, exitCode, seconds, gpus].map(String).join(' ');

describe("what Slurm 22.05's sacct printed", () => {
  it.each([
    ['completed-gpu', ['2 COMPLETED 0 2 2']],
    ['failed', ['3 FAILED 3 0 0']],
    ['signalled', ['4 FAILED 137 0 0']],
    ['timeout', ['1 TIMEOUT null 64 0']],
    ['cancelled', ['5 CANCELLED null 3 0']],
    ['cancelled-pending', ['8 CANCELLED null 0 undefined']],
    ['pending-held', ['8 PENDING null 0 undefined']],
    ['running', ['5 RUNNING null 2 0']],
    ['requeued', ['6 COMPLETED 0 6 1']],
    ['requeued-duplicates', ['6 REQUEUED null 3 1', '6 COMPLETED 0 6 1']],
    ['array-pending', ['9_0,1,2,3,4,5 PENDING null 0 undefined']],
    [
      'array-partial',
      ['23_0 RUNNING null 12 0', '23_1 RUNNING null 12 0', '23_2,3,4,5 PENDING null 0 undefined'],
    ],
    ['just-submitted', []],
    ['unknown-id', []],
    ['json', []],
  ])('%s', (name, rows) => {
    expect(parseAccounts(capture(name)).map(brief)).toEqual(rows);
  });

  it('gives a row for every line of a job, in every capture of a table', () => {
    const tables = CAPTURES.filter(({ command }) => command.startsWith('sacct --parsable2'));
    expect(tables.length).toBeGreaterThan(25);
    for (const { text, name } of tables) {
      const jobs = text.split('\n').filter((line) => /^\d[^.|^]*[|^]/.test(line));
      expect(parseAccounts(text), name).toHaveLength(jobs.length);
    }
  });

  it.each(['pipe-in-name', 'pipe-in-name-delimiter'])('%s keeps the name whole', (name) => {
    expect(parseAccounts(capture(name))).toMatchObject([
      { name: 'a|b', state: 'COMPLETED', partition: 'cpu' },
    ]);
  });

  it('reads the same after a banner', () => {
    const text = capture('array-finished');
    expect(parseAccounts(`Welcome | 12 users\n\n${text}`)).toEqual(parseAccounts(text));
  });
});

it("reads squeue's captures, and its times", () => {
  const columns = ['JobID', 'JobName', 'State', 'Comment'];
  expect(parseQueue(capture('by-name-pending-squeue'), columns)).toMatchObject([
    { id: '8', name: 'held', state: 'PENDING' },
  ]);
  expect(parseQueue(capture('just-submitted-squeue'), columns)).toMatchObject([
    { id: '2', state: 'PENDING' },
  ]);
  const lines = [
    'CLUSTER: lab',
    '7|RUNNING|gpu|1-02:03:04|None|a|b',
    '8_3|RUNNING|a,b|INVALID|None|c',
  ];
  expect(parseQueue(lines.join('\n'))).toMatchObject([
    { id: '7', name: 'a|b', seconds: 93_784 },
    { id: '8', tasks: [3], partition: 'a,b', seconds: 0 },
  ]);
});

it.each([
  ['cpu=1,gres/gpu=2', 2],
  ['gres/gpu:a100=2,node=1', 2],
  ['gres/gpu:a100=2,gres/gpu=2', 2],
  ['gres/gpu:a100=2,gres/gpu:v100=1', 3],
  ['gres/gpumem=40960,gres/gpuutil=90', 0],
])('%s is %i GPUs', (resources, gpus) => {
  expect(gpusIn(resources)).toBe(gpus);
});

it('takes no word that it does not know for an end', () => {
  const going = ['PENDING', 'REQUEUED', 'SUSPENDED', 'SPECIAL_EXIT', 'STAGE_OUT', 'SOMETHING_NEW'];
  expect(going.filter(hasEnded)).toEqual([]);
  expect(['DEADLINE', 'BOOT_FAIL', 'OUT_OF_MEMORY'].every(hasEnded)).toBe(true);
});

it.each([
  ['123\n', '123'],
  ['123;cluster\n', '123'],
  ['You have 9 hours left\n123\n', '123'],
  ['Submitted batch job 123 on cluster lab', '123'],
  ['', undefined],
])('the reply %j of sbatch gives %s', (reply, id) => {
  expect(parseSubmitted(reply)).toBe(id);
});
