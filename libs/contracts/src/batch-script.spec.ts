import { expect, it } from 'vitest';
import { refusalOf } from '../../../test/support/refusals.ts';
import { parseBatchScript } from './batch-script.ts';
import { explain } from './refusal.ts';

const parse = (...lines) =>
  parseBatchScript(['#!/bin/bash', ...lines.map((line) => `#SBATCH ${line}`), 'true'].join('\n'));

it.each([
  ['--mem=4G', 0],
  ['--gres=gpu', 1],
  ['--gres gpu:a100', 1],
  ['--gres=lscratch:10,gres/gpu:2080:2,gpu:v100:1', 3],
  ['--gres=gpu:2 -N 2-3', 6],
  ['-G4', 4],
  ['--gpus=a100:2,v100:1', 3],
  ['--gpus-per-node=4 --ntasks=9 --ntasks-per-node=4', 12],
  ['--gpus-per-task=2 -n 3', 6],
  ['--gpus-per-task=1 --nodes=2 --tasks-per-node=4', 8],
  ['--gpus=8 --gpus=1', 1],
  ['--gpus=1 # --gpus=8', 1],
])('%s can hold %i GPUs', (line, gpus) => {
  expect(parse(line).gpus).toBe(gpus);
});

it('Slurm may not spread a job over more nodes than were counted', () => {
  expect(parse('--gres=gpu:1 -n 8').options).toEqual(['--gres=gpu:1', '--ntasks=8', '--nodes=1']);
});

it.each([
  ['90', 90],
  ['1:30', 2],
  ['2:00:00', 120],
  ['1-2', 1560],
  ['1-0:30', 1470],
  ['2-00:00:01', 2881],
])('--time=%s is %i minutes', (time, minutes) => {
  expect(parse(`-t ${time}`).minutes).toBe(minutes);
});

it('reads an array, partitions, quotes and flags, and expands nothing', () => {
  expect(
    parse('--array=0-8:4,1,4%2', '-p a,b\t--hold', `--comment="$USER #1" -C 'a|b'`),
  ).toMatchObject({
    tasks: [0, 1, 4, 8],
    partitions: ['a', 'b'],
    options: ['--array=0-8:4,1,4%2', '--hold', '--comment=$USER #1', '--constraint=a|b'],
  });
});

it("says which lines have no effect: the lab's own, and those after the first command", () => {
  const { options, notes } = parseBatchScript(
    '\n  # note\n##SBATCH -G 9\n#SBATCH -J x -o y\nset -e\n#SBATCH -G 9',
  );
  expect(options).toEqual([]);
  expect(notes).toEqual(
    [/--job-name/, /--output/, /after the first command/].map((words) =>
      expect.stringMatching(words),
    ),
  );
});

it.each([
  ['--wrap=reboot', 'Take it out'],
  ['--gpu=1', 'Did you mean --gpus?'],
  ['--exclusive', 'the budget cannot count'],
  ['-d afterok:1', 'in a later session'],
  ['hetjob', 'Take it out'],
  ['--gres=shard:1', 'whole GPUs'],
  ['--gres=gpu:1k', 'a count of GPUs'],
  ['--gres=gpu:a100:-1', 'a count of GPUs'],
  ['--gpus=1 --nodes=1,8', 'a whole number'],
  ['--time=2h', 'such as 30'],
  ['--time=0', 'such as 30'],
  ['--time=UNLIMITED', 'such as 30'],
  ['--array=0-999999999', 'up to 10000 tasks'],
  ['--array=3-1', 'such as 0-9%2'],
  ['--mem', 'no usable value'],
])('%s is refused: %s', async (line, words) => {
  expect(explain(await refusalOf(() => parse(line)))).toContain(words);
});

it('a line of 64 KiB of quotes is refused without delay', async () => {
  const refusal = await refusalOf(() => parse(`"'`.repeat(32_000)));
  expect(refusal.message.length).toBeLessThan(200);
});
