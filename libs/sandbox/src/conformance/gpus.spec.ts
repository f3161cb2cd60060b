import Docker from 'dockerode';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { inRuntime, runIn } from '../../../../test/support/sandbox-bench.ts';
import { chooseGpus } from '../limits/gpus.ts';

// No test here runs a GPU. They show what is asked for, on a machine that only claims to have some.

/** A PATH whose `nvidia-smi` lists three GPUs, with device files in another order. */
function claimingGpus(script = undefined) {
  const entries = [7, 5, 6].map(
    (minor, index) =>
      `GPU 0000:0${index}:00.0\n    GPU UUID        : GPU-${index}\n    Minor Number    : ${minor}\n`,
  );
  const executable = `#!/bin/sh\n${script ?? `echo '${entries.join('\n')}'`}\n`;
  return { PATH: `${folderWith({ 'nvidia-smi': { executable } })}:${process.env.PATH}` };
}

test.each([
  [0, []],
  [2, ['/dev/nvidia7', '/dev/nvidia5']],
  [[2], ['/dev/nvidia6']],
  ['all', ['/dev/nvidia7', '/dev/nvidia5', '/dev/nvidia6']],
])('gpus = %j means the devices %j', async (wanted, devices) => {
  expect((await chooseGpus(wanted, claimingGpus())).map(({ device }) => device)).toEqual(devices);
});

test.each([
  [4, claimingGpus, 'gpus = 4, but this machine has 3 GPUs'],
  [[0, 3], claimingGpus, 'gpus = [0,3], but this machine has 3 GPUs'],
  ['all', () => ({ PATH: folderWith() }), 'no NVIDIA GPU: nvidia-smi is not on PATH'],
  [1, () => claimingGpus('echo No devices were found; exit 6'), 'No devices were found'],
])('gpus = %j is refused where they are lacking', async (wanted, env, message) => {
  await expect(chooseGpus(wanted, env())).rejects.toMatchObject({
    code: 'machine-lacks',
    message: expect.stringContaining(message),
    remedy: expect.stringContaining('`gpus` under [sandbox]'),
  });
});

inRuntime('docker', ({ open }) => {
  test('it is asked for the GPUs by id, and its lack of the toolkit is a refusal', async () => {
    const create = vi.spyOn(Docker.prototype, 'createContainer');
    onTestFinished(() => create.mockRestore());
    await expect(open('gpus = [0, 2]', claimingGpus())).rejects.toMatchObject({
      message: expect.stringContaining('Docker cannot give a sandbox its GPUs'),
      remedy: expect.stringContaining('NVIDIA Container Toolkit'),
    });
    expect(create.mock.calls.slice(0, 2).map(([asked]) => asked.HostConfig.DeviceRequests)).toEqual(
      [undefined, [{ DeviceIDs: ['GPU-0', 'GPU-2'], Capabilities: [['gpu']] }]],
    );
  });
});

inRuntime('podman', ({ open }) => {
  test('it is asked for the GPUs by CDI, and its lack of their description is a refusal', async () => {
    await expect(open('gpus = [2]', claimingGpus())).rejects.toMatchObject({
      message: expect.stringMatching(/CDI devices nvidia.com\/gpu=2/),
      remedy: expect.stringContaining('nvidia-ctk cdi generate'),
    });
  });
});

const SHOW = 'echo "$CUDA_VISIBLE_DEVICES,$LD_LIBRARY_PATH"; ls /sys 2> /dev/null | xargs';

for (const [runtime, variables, enforced] of [
  ['apptainer', 'GPU-1,/.singularity.d/libs', false],
  ['bubblewrap', ',/opt/replab/nvidia', true],
]) {
  inRuntime(runtime, ({ open }) => {
    test('only a run that asks for the GPUs is led to them and their driver', async () => {
      const sandbox = await open('gpus = [1]', claimingGpus());
      expect(sandbox.gpus).toBe(1);
      expect(sandbox.limits.at(-1)).toMatchObject({ name: 'gpus', value: '1 GPU (1)', enforced });
      expect((await runIn(sandbox, SHOW)).stdout).toBe(',\n\n');
      const { stdout } = await runIn(sandbox, SHOW, { gpus: true });
      expect(stdout).toBe(`${variables}\nbus class devices module\n`);
    });
  });
}
