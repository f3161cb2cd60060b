import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import {
  inEveryRuntime,
  processesWith,
  specFor,
  uniqueSeconds,
} from '../../../../test/support/sandbox-bench.ts';

const PATIENTLY = { timeout: 20_000 };

/** The folders of the cgroups that a process is in and this one is not. */
function ownCgroupsOf(pid) {
  const lines = (who) => fs.readFileSync(`/proc/${who}/cgroup`, 'utf8').split('\n');
  return lines(pid)
    .filter((line) => !lines('self').includes(line))
    .map((line) => line.replace(/^\d+:(.*?):(.*?)(\/run)?$/, '/sys/fs/cgroup/$1$2'))
    .filter(fs.existsSync);
}

inEveryRuntime(({ run, runElsewhere, sandbox, scratch, client, containers }) => {
  test('a command that ignores signals is killed at its deadline', async () => {
    const seconds = uniqueSeconds();
    const result = await run(`trap "" TERM INT; sleep ${seconds}`, { timeoutMs: 1000 });
    expect(result).toMatchObject({ ended: 'timed-out', exitCode: null });
    expect(processesWith(seconds)).toEqual([]);
  });

  test('a deadline that passes while the sandbox is starting still kills it', async () => {
    expect((await run('sleep 600', { timeoutMs: 1 })).ended).toBe('timed-out');
  });

  test('an abort kills it, and keeps what it said', async () => {
    const stop = new AbortController();
    const result = await run('echo begun; sleep 600', {
      signal: stop.signal,
      onOutput: () => stop.abort(),
    });
    expect(result).toMatchObject({ ended: 'aborted', exitCode: null, stdout: 'begun\n' });
    expect(await run('echo begun', { signal: stop.signal })).toMatchObject({
      ended: 'aborted',
      stdout: '',
    });
  });

  test('a listener that throws ends the run with its error', async () => {
    const onOutput = () => {
      throw new Error('The disk is full.');
    };
    await expect(run('echo begun; sleep 600', { onOutput })).rejects.toThrow('disk is full');
  });

  test('background processes are dead by the time the run resolves', async () => {
    const seconds = uniqueSeconds();
    const result = await run(`mkfifo up; setsid sh -c 'echo > up; exec sleep ${seconds}' & cat up`);
    expect(result).toMatchObject({ ended: 'exited', exitCode: 0, stdout: '\n' });
    expect(processesWith(seconds)).toEqual([]);
    expect(await containers()).toEqual([]);
  });

  test("after kill -9 of its owner a sweep leaves nothing of it, and spares others' runs", async () => {
    const start = async (owner, lab) => {
      const seconds = uniqueSeconds();
      const spec = { ...specFor(`echo up; sleep ${seconds}`), owner, key: `${owner}-key` };
      return { seconds, ...(await runElsewhere(spec, { lab })) };
    };
    const dead = await start('dead');
    const others = [await start('living'), await start('stranger', 'other-lab')];
    expect(processesWith(dead.seconds)).not.toEqual([]);
    const cgroups = ownCgroupsOf(processesWith(dead.seconds)[0]);
    if (!client() && process.getuid() === 0) expect(cgroups).not.toEqual([]);
    await dead.stop();
    if (!client()) await expect.poll(() => processesWith(dead.seconds), PATIENTLY).toEqual([]);

    await sandbox().sweep(async (owner) => owner === 'living');
    await expect.poll(() => processesWith(dead.seconds), PATIENTLY).toEqual([]);
    await expect.poll(() => cgroups.filter(fs.existsSync), PATIENTLY).toEqual([]);
    for (const { seconds } of others) expect(processesWith(seconds)).not.toEqual([]);
    expect(fs.readdirSync(scratch())).toHaveLength(1);
    if (client()) {
      const keys = (await containers()).map(({ Labels }) => Labels['replab.key']);
      expect(keys.sort()).toEqual(['living-key', 'stranger-key']);
    }
  });
});
