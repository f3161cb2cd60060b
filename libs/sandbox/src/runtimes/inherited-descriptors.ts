import { readdir, readFile } from 'node:fs/promises';

const O_CLOEXEC = 0o2000000;

/**
 * The descriptors that this process would pass to a child unasked. Node opens none like that, but
 * whatever started the lab may have left it a lock, a socket or a folder, and no runtime closes them.
 */
export async function inheritedDescriptors(): Promise<number[]> {
  const inherited: number[] = [];
  for (const name of await readdir('/proc/self/fdinfo')) {
    const info = await readFile(`/proc/self/fdinfo/${name}`, 'utf8').catch(() => '');
    const flags = /^flags:\s*(\d+)$/m.exec(info)?.[1];
    if (flags !== undefined && (parseInt(flags, 8) & O_CLOEXEC) === 0) inherited.push(Number(name));
  }
  return inherited;
}
