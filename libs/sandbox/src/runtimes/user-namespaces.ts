import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The kernel settings that keep user namespaces from ordinary users, with the value that does. */
const RESTRICTIONS = [
  { setting: 'kernel.apparmor_restrict_unprivileged_userns', closed: '1', open: '0' },
  { setting: 'kernel.unprivileged_userns_clone', closed: '0', open: '1' },
  { setting: 'user.max_user_namespaces', closed: '0', open: '15000' },
];

/** What to do about a runtime that fails for want of user namespaces. */
export async function namespaceRemedy(read = readSetting): Promise<string> {
  for (const { setting, closed, open } of RESTRICTIONS) {
    if ((await read(setting)) !== closed) continue;
    return `This system restricts user namespaces. Allow them with \`sudo sysctl -w ${setting}=${open}\`, or see docs/sandboxes.md for a lasting way and for the other runtimes.`;
  }
  return 'It needs user namespaces, which a container usually withholds. Run replab on the host or in a virtual machine, or see docs/sandboxes.md for the other runtimes.';
}

async function readSetting(setting: string): Promise<string | undefined> {
  const path = join('/proc/sys', ...setting.split('.'));
  return (await readFile(path, 'utf8').catch(() => undefined))?.trim();
}
