import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import { afterAll, expect, it } from 'vitest';
import { remedyFor } from './open-bubblewrap.ts';
import { openSandbox } from './open-sandbox.ts';

const root = fs.mkdtempSync(join(tmpdir(), 'replab-open-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

const open = (runtime, env = {}) =>
  openSandbox({
    settings: { ...parseSettings().sandbox, runtime },
    lab: 'this-lab',
    scratch: join(root, 'scratch'),
    env: { PATH: root, DOCKER_HOST: `unix://${root}/none.sock`, ...env },
  });

it.each([
  ['auto', {}, 'machine-lacks', 'apt-get install bubblewrap'],
  ['docker', {}, 'machine-lacks', 'systemctl start docker'],
  ['docker', { DOCKER_HOST: 'tcp://docker.invalid:2375' }, 'unsupported', 'unix://'],
  ['podman', {}, 'unsupported', 'replab.toml'],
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

it('names the kernel setting that withholds user namespaces', async () => {
  const ubuntu = { 'kernel.apparmor_restrict_unprivileged_userns': '1' };
  expect(await remedyFor(async (setting) => ubuntu[setting])).toContain(
    'sysctl -w kernel.apparmor_restrict_unprivileged_userns=0',
  );
});
