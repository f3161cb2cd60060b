import { expect, it } from 'vitest';
import { locateCgroup } from './own-cgroup.ts';

const mount = (root, place, type, options) =>
  `30 25 0:26 ${root} ${place} rw,nosuid shared:4 - ${type} cgroup ${options}\n`;
const UNIFIED = mount('/', '/sys/fs/cgroup', 'cgroup2', 'rw,nsdelegate');
const HYBRID =
  mount('/', '/sys/fs/cgroup/unified', 'cgroup2', 'rw') +
  mount('/', '/sys/fs/cgroup/cpuset', 'cgroup', 'rw,cpuset') +
  mount('/', '/sys/fs/cgroup/cpu,cpuacct', 'cgroup', 'rw,cpu,cpuacct');

it.each([
  ['on v2', '0::/lab.service\n', UNIFIED, 2, '/sys/fs/cgroup/lab.service'],
  ['once it has moved into its leaf', '0::/a/replab-lab\n', UNIFIED, 2, '/sys/fs/cgroup/a'],
  ['on v1', '3:cpuset:/b\n2:cpu,cpuacct:/a\n0::/c\n', HYBRID, 1, '/sys/fs/cgroup/cpu,cpuacct/a'],
  [
    'in a container that sees only its own part',
    '2:cpu:/docker/1/a\n',
    mount('/docker/1', '/sys/fs/cgroup/cpu', 'cgroup', 'rw,cpu'),
    1,
    '/sys/fs/cgroup/cpu/a',
  ],
])("finds the lab's cgroup %s", (_, memberships, mounts, version, path) => {
  expect(locateCgroup('cpus', memberships, mounts)).toEqual({ resource: 'cpus', version, path });
});

it.each([
  ['nothing is mounted', '0::/a\n', ''],
  ["only another's part is mounted", '0::/a\n', mount('/b', '/sys/fs/cgroup', 'cgroup2', 'rw')],
  ['it lies outside the namespace', '0::/../a\n', UNIFIED],
])('finds none when %s', (_, memberships, mounts) => {
  expect(locateCgroup('cpus', memberships, mounts)).toBeUndefined();
});
