import { lstat, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Refusal } from '@replab/contracts';
import { runProgram } from './run-program.ts';

/** What a build starts from. The place of a folder or a tarball is its full path. */
export interface Base {
  readonly kind: 'image' | 'folder' | 'tarball';
  readonly place: string;
}

const SHELLS = ['bin/sh', 'usr/bin/sh'];
const LOOKS_LIKE_A_PATH = /^[./]|\.(tar(\.\w+)?|tgz|sif)$/;
const REMEDY =
  "Give --base an image's name, or a folder or tarball of a Debian or Ubuntu system, such as debootstrap makes.";

export async function readBase(typed: string, signal: AbortSignal): Promise<Base> {
  const text = typed.trim().replace(/^~(?=\/|$)/, homedir);
  if (text === '') throw new Refusal('bad-usage', '--base is empty.', REMEDY);
  const place = resolve(text);
  const found = await stat(place).catch(() => undefined);
  if (!found) {
    const isImage = /^[a-z-]+:\S/.test(text) || !(LOOKS_LIKE_A_PATH.test(text) || /\s/.test(text));
    if (isImage) return { kind: 'image', place: text };
    throw new Refusal('not-found', `There is no ${place}.`, REMEDY);
  }
  if (found.isFile() && place.endsWith('.sif')) return { kind: 'image', place };

  const kind = found.isDirectory() ? 'folder' : 'tarball';
  const names = found.isFile() ? await namesIn(place, signal) : await shellsIn(place);
  if (SHELLS.some((shell) => names.has(shell))) return { kind, place };
  if (names.has('manifest.json')) {
    throw new Refusal(
      'bad-input',
      `${place} is a saved image, not a system's files.`,
      `Load it with \`docker load\` or \`podman load\` and give its name. Apptainer takes --base docker-archive:${place}.`,
    );
  }
  throw new Refusal('bad-input', `${place} has no bin/sh, so it is not a system.`, REMEDY);
}

async function shellsIn(folder: string): Promise<Set<string>> {
  const names = new Set<string>();
  for (const shell of SHELLS) {
    if (await lstat(join(folder, shell)).catch(() => false)) names.add(shell);
  }
  return names;
}

async function namesIn(tarball: string, signal: AbortSignal): Promise<Set<string>> {
  const names = new Set<string>();
  const onLine = (line: string) => names.add(line.replace(/^\.?\//, ''));
  await runProgram('tar', ['--list', '--file', tarball], { signal, onLine }).catch(
    (cause: unknown) => {
      if (signal.aborted || cause instanceof Refusal) throw cause;
      throw new Refusal('bad-input', `tar cannot read ${tarball}.`, REMEDY, { cause });
    },
  );
  return names;
}
