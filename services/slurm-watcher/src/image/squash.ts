import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { explain, oneLine, Refusal } from '@replab/contracts';
import { findProgram, runProgram } from '@replab/sandbox';

/** Apptainer makes every mount point but these. */
const MOUNT_POINTS = ['dev', 'proc', 'sys', 'tmp', 'var', 'var/tmp'];
/** Every kernel reads gzip. Its higher levels take several times as long, and save little. */
const FORMAT = ['-all-root', '-no-xattrs', '-comp', 'gzip', '-Xcompression-level', '3'];
const ABANDONED_AFTER_MS = 3_600_000;

export async function findSquasher(env: NodeJS.ProcessEnv): Promise<string> {
  const program = await findProgram('mksquashfs', env);
  if (program) return program;
  throw new Refusal(
    'machine-lacks',
    'Packing the session image for the cluster needs mksquashfs, which is not on PATH.',
    'Install it with `sudo apt-get install squashfs-tools`.',
  );
}

/** Packs the folder `root` into `file`, unless an upload that failed has left that. */
export async function squash(
  root: string,
  file: string,
  { env, signal }: { readonly env: NodeJS.ProcessEnv; readonly signal: AbortSignal },
): Promise<void> {
  if (existsSync(file)) return;
  const program = await findSquasher(env);
  await removeAbandoned(dirname(file));
  const partial = `${file}.${randomBytes(6).toString('hex')}`;
  const lacking = MOUNT_POINTS.filter((name) => !existsSync(join(root, name)));
  const words = [
    ...[await realpath(root), partial, ...FORMAT, '-noappend', '-no-progress', '-exit-on-error'],
    // Sessions go on meanwhile.
    ...['-processors', String(Math.ceil(availableParallelism() / 2)), '-mem', '256M'],
    ...lacking.flatMap((name) => ['-p', `${name} d 755 0 0`]),
  ];
  const complaints: string[] = [];
  const onLine = (line: string) => {
    if (/fail|error|cannot/i.test(line)) complaints.push(line.replaceAll(partial, file));
  };
  try {
    await runProgram(program, words, { env: {}, signal, onLine });
    await rename(partial, file);
  } catch (cause) {
    signal.throwIfAborted();
    const said = oneLine(complaints[0] ?? explain(cause), 300).replace(/\.$/, '');
    const remedy = `Check that ${dirname(file)} has room for it, or run \`replab image build\` again.`;
    const message = `Packing the session image failed: ${said}.`;
    throw new Refusal('machine-lacks', message, remedy, { cause });
  } finally {
    await rm(partial, { force: true });
  }
}

async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const found = await stat(path).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
}
