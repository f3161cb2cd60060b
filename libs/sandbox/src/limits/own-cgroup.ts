import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { CONTROLLERS, type Resource } from './limits.ts';

/** Where the lab's own processes go, in a cgroup v2 that must be empty to have limited children. */
const LAB_LEAF = 'replab-lab';

/** This process's own cgroup for one resource. */
export interface OwnCgroup {
  readonly resource: Resource;
  readonly version: 1 | 2;
  readonly path: string;
}

export async function findOwnCgroup(resource: Resource): Promise<OwnCgroup | undefined> {
  const read = (name: string) => readFile(`/proc/self/${name}`, 'utf8').catch(() => '');
  return locateCgroup(resource, await read('cgroup'), await read('mountinfo'));
}

/** `memberships` and `mounts` are the texts of /proc/self/cgroup and /proc/self/mountinfo. */
export function locateCgroup(
  resource: Resource,
  memberships: string,
  mounts: string,
): OwnCgroup | undefined {
  const lists = (names = '') => names.split(',').includes(CONTROLLERS[resource]);
  const lines = [...memberships.matchAll(/^\d+:([^:]*):(.+)$/gm)];
  const inVersion1 = lines.find(([, names]) => lists(names));
  const own = (inVersion1 ?? lines.find(([, names]) => names === ''))?.[2];
  // Seen from inside a cgroup namespace, a cgroup outside it starts with "/..".
  if (own === undefined || own.startsWith('/..')) return undefined;

  const hierarchies = mounts.matchAll(/^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/gm);
  for (const [, root = '', place = '', type, options] of hierarchies) {
    const below = relative(root, own);
    if (below.startsWith('..') || !(inVersion1 ? lists(options) : type === 'cgroup2')) continue;
    const path = join(place, below);
    if (inVersion1) return { resource, version: 1, path };
    return { resource, version: 2, path: basename(path) === LAB_LEAF ? dirname(path) : path };
  }
  return undefined;
}

/** Lets the children of a cgroup have that limit. With `mayMove`, its processes go into a leaf first. */
export async function shareController(own: OwnCgroup, mayMove: boolean): Promise<void> {
  if (own.version === 1) return;
  const list = async (file: string): Promise<string[]> =>
    (await readFile(join(own.path, file), 'utf8')).match(/\S+/g) ?? [];
  const controller = CONTROLLERS[own.resource];
  if (!(await list('cgroup.controllers')).includes(controller)) {
    throw new Error(`${own.path} has no ${controller} controller.`);
  }

  // Only the machine's root cgroup, which has no type, may keep its processes.
  const occupants = existsSync(join(own.path, 'cgroup.type')) ? await list('cgroup.procs') : [];
  if (occupants.length > 0) {
    if (!mayMove) throw new Error(`${own.path} holds processes.`);
    await mkdir(join(own.path, LAB_LEAF), { recursive: true });
    for (const pid of occupants) {
      // One that has just ended needs no moving, and any other failure shows below.
      await writeFile(join(own.path, LAB_LEAF, 'cgroup.procs'), pid).catch(() => undefined);
    }
  }
  await writeFile(join(own.path, 'cgroup.subtree_control'), `+${controller}`);
}
