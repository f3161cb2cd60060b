import { lstat, readdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';

/** The kernel's, whatever an image has there. */
const NOT_FROM_IMAGE = ['/proc', '/dev', '/sys'];

/**
 * The bubblewrap options that show an unpacked image, read-only, with room to mount at `targets`.
 * No mount point can be made in a read-only folder, so one that lacks any is shown entry by entry.
 */
export async function imageSystemOptions(
  root: string,
  targets: readonly string[],
  folder = '/',
): Promise<string[]> {
  const options: string[] = [];
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const place = join(folder, entry.name);
    const source = join(root, place);
    if (NOT_FROM_IMAGE.includes(place)) continue;
    if (entry.isSymbolicLink()) {
      if (!targets.includes(place)) options.push('--symlink', await readlink(source), place);
    } else if (entry.isDirectory() && (await lacksMountPoint(root, place, targets))) {
      options.push('--dir', place, ...(await imageSystemOptions(root, targets, place)));
    } else {
      options.push('--ro-bind', source, place);
    }
  }
  return options;
}

async function lacksMountPoint(root: string, folder: string, targets: readonly string[]) {
  for (const target of targets.filter((path) => path.startsWith(`${folder}/`))) {
    const found = await lstat(join(root, target)).catch(() => undefined);
    if (!found || found.isSymbolicLink()) return true;
  }
  return false;
}
