import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import { afterAll, expect, it } from 'vitest';
import { locate } from '../../../test/support/machine.ts';

import { openSandbox, surveyRuntimes } from './open-sandbox.ts';
import { namespaceRemedy } from './runtimes/user-namespaces.ts';

const root = fs.mkdtempSync(join(tmpdir(), 'replab-open-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

const options = (runtime, env = {}) => ({
  settings: { ...parseSettings().sandbox, runtime },
  lab: 'this-lab',
  scratch: join(root, 'scratch'),
  env: { PATH: root, DOCKER_HOST: `unix://${root}/none.sock`, ...env },
});
const open = (runtime, env) => openSandbox(options(runtime, env));

it.each([
  ['auto', {}, 'machine-lacks', 'apt-get install bubblewrap'],
  ['docker', {}, 'machine-lacks', 'systemctl start docker'],
  ['docker', { DOCKER_HOST: 'tcp://docker.invalid:2375' }, 'unsupported', 'unix://'],
  ['podman', {}, 'machine-lacks', 'apt-get install podman'],
  [
    'podman',
    { CONTAINER_HOST: `unix://${root}/none.sock` },
    'machine-lacks',
    'Unset CONTAINER_HOST',
  ],
  ['podman', { CONTAINER_HOST: 'ssh://podman.invalid' }, 'unsupported', 'unix://'],
  ['apptainer', {}, 'machine-lacks', 'module load apptainer'],
])('%s with %j and no runtime is refused with the remedy', async (runtime, env, code, remedy) => {
  await expect(open(runtime, env)).rejects.toMatchObject({
    code,
    remedy: expect.stringContaining(remedy),
  });
});

it('a bwrap that cannot start a sandbox is refused in its own words', async () => {
  const folder = fs.mkdtempSync(join(root, 'bin'));
  const failing = '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2\nexit 1\n';
  fs.writeFileSync(join(folder, 'bwrap'), failing, { mode: 0o755 });
  await expect(open('bubblewrap', { PATH: folder })).rejects.toMatchObject({
    code: 'machine-lacks',
    message: expect.stringContaining('No permissions to create new namespace'),
    remedy: expect.stringContaining('user namespaces'),
  });
});

it.each([
  ['Error: cannot find newuidmap', 'apt-get install uidmap'],
  ['Error: no space left on device', 'podman info'],
])('a podman whose service fails is refused in its own words, %j', async (words, remedy) => {
  const folder = fs.mkdtempSync(join(root, 'bin'));
  const failing = `#!/bin/sh\nexec >&2\necho time=now level=warning msg=Hm\necho "${words}"\nexit 125\n`;
  fs.writeFileSync(join(folder, 'podman'), failing, { mode: 0o755 });
  await expect(open('podman', { PATH: folder })).rejects.toMatchObject({
    message: `Podman's service did not start. ${words}`,
    remedy: expect.stringContaining(remedy),
  });
});

it('a survey tells of every runtime whether it can be used, and if not why', async () => {
  const folder = fs.mkdtempSync(join(root, 'bin'));
  fs.symlinkSync(locate('bwrap', process.env.PATH), join(folder, 'bwrap'));
  const lacking = { usable: false, message: expect.any(String), remedy: expect.any(String) };
  expect(await surveyRuntimes(options('docker', { PATH: folder }))).toEqual([
    { runtime: 'docker', ...lacking },
    { runtime: 'podman', ...lacking },
    { runtime: 'apptainer', ...lacking },
    { runtime: 'bubblewrap', usable: true, image: null, limits: expect.any(Array) },
  ]);
});

it('names the kernel setting that withholds user namespaces', async () => {
  const ubuntu = { 'kernel.apparmor_restrict_unprivileged_userns': '1' };
  expect(await namespaceRemedy(async (setting) => ubuntu[setting])).toContain(
    'sysctl -w kernel.apparmor_restrict_unprivileged_userns=0',
  );
});
