import { execFile } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { imageRecordPath } from '../../libs/sandbox/src/images/image-folder.ts';
import { locate } from './machine.ts';

const run = promisify(execFile);

export const TEST_IMAGE = 'replab-test:latest';
/** What the image itself sets, in whichever form it is kept. */
export const TEST_IMAGE_ENV = { PATH: '/opt/image/bin:/usr/bin:/bin', FROM_IMAGE: 'yes' };

/** A shell and its everyday tools. Their libraries include all that Claude Code's binary links. */
const PROGRAMS = `sh bash env awk base64 basename cat chmod cmp cp cut date dd diff dirname du echo
  expr false find grep gzip head id kill ln ls mkdir mkfifo mktemp mv od printenv printf pwd readlink
  realpath rm rmdir sed seq setsid sha256sum sleep sort stat tail tar tee test timeout touch tr true
  uname uniq wc whoami xargs yes`.split(/\s+/);
/** Folded into the C library since glibc 2.34, so only older binaries still name them. */
const LEGACY_LIBRARIES = ['libdl.so.2', 'libm.so.6', 'libpthread.so.0', 'librt.so.1'];

/** Fills `root` with a small system, made of this machine's programs. */
export async function assembleImage(root: string): Promise<string> {
  for (const name of ['usr/bin', 'etc', 'tmp']) await mkdir(join(root, name), { recursive: true });
  await symlink('usr/bin', join(root, 'bin'));

  const programs = PROGRAMS.map((name) => ({ name, path: locate(name) })).flatMap(
    ({ name, path }) => (path ? [{ name, path }] : []),
  );
  for (const { name, path } of programs) await copyFile(path, join(root, 'usr/bin', name));

  const { stdout } = await run(
    'ldd',
    programs.map(({ path }) => path),
  );
  const linked = [...stdout.matchAll(/(\/\S+) \(0x/g)].map(([, path]) => path ?? '');
  const besideLibc = dirname(linked.find((path) => path.endsWith('/libc.so.6')) ?? '/lib/');
  const legacy = LEGACY_LIBRARIES.map((name) => join(besideLibc, name));
  for (const path of new Set([...linked, ...legacy])) {
    await mkdir(join(root, dirname(path)), { recursive: true });
    await copyFile(path, join(root, path));
  }
  return root;
}

/** The same system as an archive in `folder`, for an engine to import. */
export async function packImage(folder: string): Promise<string> {
  const root = await assembleImage(join(folder, 'image'));
  await run('tar', ['--create', '--file', `${root}.tar`, '--directory', root, '.']);
  return `${root}.tar`;
}

/** The same system as bubblewrap and Apptainer take it, in the folder `images` or a new one. */
export async function unpackImage(images?: string) {
  const folder = images ?? (await mkdtemp(join(tmpdir(), 'replab-images-')));
  const root = await assembleImage(join(folder, 'test-root'));
  const record = { digest: `sha256:${'7e57'.repeat(16)}`, root: 'test-root', env: TEST_IMAGE_ENV };
  await writeFile(imageRecordPath(folder, TEST_IMAGE), JSON.stringify(record));
  const stop = () => rm(folder, { recursive: true, force: true });
  return { images: folder, image: TEST_IMAGE, root, digest: record.digest, stop };
}
