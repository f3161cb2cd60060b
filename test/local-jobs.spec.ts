import { expect, it } from 'vitest';
import { batch, endings, waitingTwists } from './support/cluster-lab.ts';
import { runAutonomously } from './support/lab.ts';

it('with no cluster, the same scripts run here: arrays task by task, on a scratch that lasts', async () => {
  const files = {
    'setup.sh': 'test ! -e "$REPLAB_SCRATCH/spoilt"',
    'array.sh': batch(
      '--gres=gpu:8 --time=100:00:00 --array=2-4:2',
      'echo $SLURM_ARRAY_TASK_ID >> "$REPLAB_SCRATCH/tasks"',
    ),
    'reads.sh': batch(
      '--exclusive',
      'cp "$REPLAB_SCRATCH/tasks" tasks; touch "$REPLAB_SCRATCH/spoilt"',
    ),
    'afresh.sh': batch('', 'test ! -e "$REPLAB_SCRATCH/tasks"'),
  };
  const jobs = ['array.sh', { script: 'reads.sh', outputs: ['tasks'] }, 'afresh.sh'];
  const { lab, status } = await runAutonomously({ twists: waitingTwists([{ files, jobs }]) });
  expect(endings(status)).toEqual([
    'array.sh COMPLETED',
    'reads.sh COMPLETED',
    'afresh.sh COMPLETED',
  ]);
  expect([lab.read('tasks'), status.budgets.compute_hours_used]).toEqual(['2\n4\n', 0]);
  expect(lab.read('code/brief-0')).toContain('There is no cluster.');
});
