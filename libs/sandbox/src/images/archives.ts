import { measure } from '@replab/workspace';
import type { Build } from './builder.ts';
import { runProgram, type ProgramOptions } from './run-program.ts';

type Watch = Pick<Build, 'log' | 'signal'>;

/** Only root can make device files, and every sandbox brings its own. */
const NO_DEVICES = ['--anchored', '--exclude=dev/*', '--exclude=./dev/*'];

export function pack(folder: string, archive: string, watch: Watch): Promise<void> {
  return tar([...create(folder, archive), '.'], watch);
}

/** The files end up this user's, so that this user can remove them again. */
export function unpack(
  archive: string | NodeJS.ReadableStream,
  folder: string,
  watch: Watch,
): Promise<void> {
  const words = ['--extract', '--directory', folder, '--no-same-owner', ...NO_DEVICES];
  if (typeof archive === 'string') return tar([...words, '--file', archive], watch);
  // tar would otherwise stop at the archive's end mark, before the stream has ended.
  return tar([...words, '--ignore-zeros', '--file', '-'], watch, { input: archive });
}

/** The digest of a folder's names, permissions and contents, whoever made it and whenever. */
export async function measureFolder(folder: string, watch: Watch) {
  const neutral = ['--format=gnu', '--mtime=@0', '--owner=0', '--group=0'];
  let measured = { digest: '', size: 0 };
  const read = async (output: AsyncIterable<Buffer>) => (measured = await measure(output));
  await tar([...create(folder, '-'), ...neutral, '.'], watch, { read });
  return { digest: `sha256:${measured.digest}`, bytes: measured.size };
}

function create(folder: string, archive: string): string[] {
  const plainly = ['--sort=name', '--numeric-owner', '--one-file-system', ...NO_DEVICES];
  return ['--create', '--file', archive, '--directory', folder, ...plainly];
}

function tar(words: string[], { log, signal }: Watch, more: Partial<ProgramOptions> = {}) {
  return runProgram('tar', words, { signal, onLine: log.line, ...more });
}
