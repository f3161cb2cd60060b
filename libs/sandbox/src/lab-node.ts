import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { realpath, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import type { Mount } from './sandbox.ts';

export const LAB_BIN = '/opt/replab/bin';
export const LAB_NODE = `${LAB_BIN}/node`;

const BINARY = '/opt/replab/node/node';
const LIBRARIES = '/opt/replab/node/lib';
const LOADER = `${LIBRARIES}/loader`;
const PRELUDE = '/opt/replab/node/prelude.cjs';
/** Debian's own build of Node keeps some of its built-in modules here. */
const DEBIAN_BUILTINS = '/usr/share/nodejs';

/** An image may have no C++ library, or an older C library. Then Node runs on the host's. */
const WRAPPER = `#!/bin/sh
${BINARY} --version > /dev/null 2>&1 && exec ${BINARY} "$@"
exec ${LOADER} --library-path ${LIBRARIES} ${BINARY} --require ${PRELUDE} "$@"
`;

/** Under the loader, Node takes the loader for itself, which would break `fork`. */
const PRELUDE_SOURCE = `process.execPath = '${LAB_NODE}'; process.execArgv.splice(0, 2);\n`;

let installation: Promise<Mount[]> | undefined;

/** What puts the lab's own Node into a sandbox. Its two small files are written to `folder`. */
export async function mountLabNode(folder: string): Promise<Mount[]> {
  await writeFile(join(folder, 'node'), WRAPPER, { mode: 0o755 });
  await writeFile(join(folder, 'prelude.cjs'), PRELUDE_SOURCE);
  return [
    readOnly(join(folder, 'node'), LAB_NODE),
    readOnly(join(folder, 'prelude.cjs'), PRELUDE),
    ...(await (installation ??= findInstallation())),
  ];
}

async function findInstallation(): Promise<Mount[]> {
  const mounts = [readOnly(await realpath(process.execPath), BINARY)];
  // A statically linked Node makes ldd fail, and needs no libraries.
  const listing = await promisify(execFile)('ldd', [process.execPath]).catch(() => undefined);
  const libraries = listing?.stdout.matchAll(/^\s*(?:(\S+) => )?(\/.*) \(0x[\da-f]+\)$/gm) ?? [];
  for (const [, name, path = ''] of libraries) {
    const isLoader = name === undefined || name.startsWith('/');
    mounts.push(readOnly(await realpath(path), isLoader ? LOADER : `${LIBRARIES}/${name}`));
  }
  const isDebianBuild = mounts.some(({ target }) => basename(target).startsWith('libnode.so'));
  if (isDebianBuild && existsSync(DEBIAN_BUILTINS)) {
    mounts.push(readOnly(DEBIAN_BUILTINS, DEBIAN_BUILTINS));
  }
  return mounts;
}

function readOnly(source: string, target: string): Mount {
  return { source, target, writable: false };
}
