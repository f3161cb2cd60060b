import { expect, it } from 'vitest';
import { toCancel } from './stopping.ts';

it.each([
  ['PartitionTimeLimit', 'short', 0, 'pending'],
  ['PartitionTimeLimit', 'cpu,short', 99, undefined],
  ['QOSMaxWallDurationPerJobLimit', 'gpu', 0, 'pending'],
  ['QOSMaxJobsPerUserLimit', 'gpu', 99, undefined],
  ['PartitionNodeLimit', 'gpu', 11, undefined],
  ['PartitionNodeLimit', 'gpu', 13, 'pending'],
])(
  'of a job that has waited for %s on %s for %i hours, the lab cancels: %s',
  (reason, partition, hours, which) => {
    const progress = {
      reason,
      partition,
      time: new Date(Date.now() - hours * 3_600_000).toISOString(),
    };
    expect(toCancel({ end: null }, { state: 'PENDING', progress })).toBe(which);
  },
);
