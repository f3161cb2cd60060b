import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { skipping } from '../../../../test/support/machine.ts';
import {
  inRuntime,
  runInProcess,
  specFor,
  workspace,
} from '../../../../test/support/sandbox-bench.ts';
import { unpackImage } from '../../../../test/support/test-image.ts';

const NOBODY = 65534;
const notRoot = skipping(
  'ordinary user',
  process.getuid() === 0 ? undefined : 'only root can become one',
);

const SCRIPT = `touch made
  started=$(sh -c 'for n in $(seq 200); do sleep 600 > /dev/null & echo $n; done' 2> /dev/null | wc -l)
  echo $started $(grep Cpus_allowed_list /proc/self/status)`;

describe.skipIf(notRoot)('for a user who may make no cgroup', () => {
  for (const runtime of ['apptainer', 'bubblewrap']) {
    inRuntime(runtime, ({ options }) => {
      test('it runs, holds the limits that it can, and says which it cannot', async () => {
        const home = folderWith();
        const { images } = await unpackImage(join(home, 'images'));
        execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
        const job = { ...options('processes = 32\ncpus = 1'), images, scratch: join(home, 'runs') };
        const spec = { ...specFor(SCRIPT), ...workspace(home) };

        const { output, limits, exited } = await runInProcess(job, spec, { uid: NOBODY });
        expect(await exited).toEqual([0, null]);
        expect(fs.statSync(join(home, 'made')).uid).toBe(NOBODY);
        expect(output).toMatch(/^[123]\d Cpus_allowed_list: \d+\n$/);
        expect(limits.slice(0, 3)).toMatchObject([
          { name: 'memory', enforced: false, remedy: expect.stringContaining('Delegate=yes') },
          { name: 'cpus', enforced: true, how: expect.stringContaining('affinity') },
          { name: 'processes', enforced: true, how: 'an rlimit' },
        ]);
      });
    });
  }
});
