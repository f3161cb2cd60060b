import { describe, expect, test } from 'vitest';
import { skipping } from '../../../../test/support/machine.ts';
import { inEveryRuntime, runIn } from '../../../../test/support/sandbox-bench.ts';

const noCgroups = skipping(
  'limit',
  process.getuid() === 0 ? undefined : 'only root is sure to have cgroups',
);

const allocate = (megabytes) =>
  `dd if=/dev/zero of=/dev/null bs=${megabytes}M count=1 2> /dev/null`;
/** The shell ends at the first process that it cannot start, so the last line is how many it did. */
const SLEEPERS = 'n=0; while [ $n -lt 200 ]; do sleep 600 & n=$((n + 1)); echo $n; done';
const lastNumber = ({ stdout }) => Number(stdout.trim().split('\n').at(-1));

describe.skipIf(noCgroups)('limits', () => {
  inEveryRuntime(({ run, open, sandbox }) => {
    test('by default memory and processes are limited, and ordinary work fits', async () => {
      expect(sandbox().gpus).toBe(0);
      expect(sandbox().limits).toMatchObject([
        { name: 'memory', value: expect.stringMatching(/iB$/), enforced: true },
        { name: 'cpus', value: 'no limit' },
        { name: 'processes', value: '4,096 at once', enforced: true },
        { name: 'time', enforced: true },
        { name: 'gpus', value: 'none' },
      ]);
      const sharedMemory = 'head -c 100000000 /dev/zero > /dev/shm/batch';
      const result = await run(`set -e; ${allocate(300)}; ${sharedMemory}; ${SLEEPERS}`);
      expect([result.exitCode, lastNumber(result)]).toEqual([0, 200]);
    });

    test('a process that passes the memory limit is killed, and the result says so', async () => {
      const small = await open('memory = "128 MiB"');
      const outOfMemory = 128 * 2 ** 20;
      expect(await runIn(small, allocate(300))).toMatchObject({ exitCode: 137, outOfMemory });
      expect(await runIn(small, `${allocate(300)}; echo $?`)).toMatchObject({
        stdout: '137\n',
        exitCode: 0,
        outOfMemory,
      });
      const killedOtherwise = await runIn(small, `${allocate(30)} && kill -KILL $$`);
      expect([killedOtherwise.exitCode, killedOtherwise.outOfMemory]).toEqual([137, undefined]);
    });

    test('no more processes start than the limit allows', async () => {
      const result = await runIn(await open('processes = 32'), SLEEPERS);
      expect(result.stderr).toMatch(/fork/i);
      expect(lastNumber(result)).toBeGreaterThan(8);
      expect(lastNumber(result)).toBeLessThan(32);
    });

    test('a busy loop gets no more than its share of a processor', async () => {
      const script = 'TIMEFORMAT="%R %U %S"; time timeout 2 sh -c "while :; do :; done"';
      const { stderr } = await runIn(await open('cpus = 0.2'), ['bash', '-c', script]);
      const [passed, user, system] = stderr.split(' ').map(Number);
      expect(user + system).toBeGreaterThan(0);
      expect((user + system) / passed).toBeLessThan(0.25);
    });
  });
});
