import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { shellWord, type Language } from '@replab/contracts';
import type { Mount, RunSpec } from '@replab/sandbox';
import type { Environment } from '../workplace.ts';
import { withoutIPython } from './ipython.ts';
import { withoutModuleSyntax } from './javascript.ts';
import type { Piece } from './pieces.ts';

const ASSETS = fileURLToPath(new URL('../../../kernels', import.meta.url));
const KERNELS = '/opt/replab/kernels';
const PAPER = '/opt/replab/paper';

const KERNEL_FILES: Record<Language, string> = {
  python: 'python/replab_kernel.py',
  r: 'kernel.R',
  shell: 'kernel.bash',
  javascript: 'kernel.cjs',
};
const INSTALLERS = ['pip', 'pip3', 'uv', 'conda', 'mamba', 'micromamba', 'npm', 'yarn', 'pnpm'];

const STEADY = {
  PYTHONHASHSEED: '0',
  PYTHONIOENCODING: 'utf-8',
  TZ: 'UTC',
  MPLBACKEND: 'Agg',
  // A project's .Rprofile would have renv hide the packages that were installed for it.
  RENV_CONFIG_AUTOLOADER_ENABLED: 'FALSE',
};

/** A folder with the blocks and the pipes, and what a sandbox needs to run kernels on it. */
export interface Layout {
  readonly folder: string;
  readonly languages: readonly Language[];
  readonly spec: Pick<RunSpec, 'command' | 'env' | 'mounts'>;
}

export async function layOut(
  parent: string,
  pieces: readonly Piece[],
  environment: Environment,
): Promise<Layout> {
  const languages = [...new Set(pieces.map(({ block }) => block.language))];
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, 'execute-'));
  await mkdir(join(folder, 'bin'));

  const pipes = ['stdout', 'stderr', ...languages.flatMap((name) => [`${name}.in`, `${name}.out`])];
  const write = async () => {
    for (const [name, text] of files(pieces, languages, environment)) {
      await writeFile(join(folder, name), text, { mode: name.startsWith('bin/') ? 0o755 : 0o644 });
    }
  };
  await Promise.all([
    promisify(execFile)('mkfifo', pipes, { cwd: folder, env: { PATH: '/usr/bin:/bin' } }),
    write(),
  ]);

  const path = [`${PAPER}/bin`, ...environment.path].join(':');
  const modules = [environment.env['PYTHONPATH'], `${KERNELS}/python`].filter(Boolean).join(':');
  return {
    folder,
    languages,
    spec: {
      command: ['/bin/sh', `${KERNELS}/driver.sh`, path, ...languages],
      env: { ...STEADY, ...environment.env, PYTHONPATH: modules },
      mounts: [
        ...environment.mounts,
        ...packagesForImport(environment),
        { source: ASSETS, target: KERNELS, writable: false },
        // Pipes can be written all the same, but not replaced.
        { source: folder, target: PAPER, writable: false },
      ],
    },
  };
}

/** `import` ignores NODE_PATH, but from any file it looks in /node_modules. */
function packagesForImport({ env, mounts }: Environment): Mount[] {
  const store = env['NODE_PATH']?.split(':')[0] ?? '';
  const mount = mounts.findLast(({ target }) => `${store}/`.startsWith(`${target}/`));
  if (!mount) return [];
  const source = join(mount.source, store.slice(mount.target.length));
  // An install script may have left a link, which the host would follow out of the environment.
  const inside = join(realpathSync(mount.source), store.slice(mount.target.length));
  if (!existsSync(source) || realpathSync(source) !== inside) return [];
  return [{ source, target: '/node_modules', writable: false }];
}

function* files(
  pieces: readonly Piece[],
  languages: readonly Language[],
  { interpreters }: Environment,
): Generator<[name: string, text: string]> {
  for (const language of languages) {
    const program = interpreters[language];
    if (program === undefined) throw new Error(`The environment has nothing to run ${language}.`);
    yield [
      `${language}.start`,
      `exec ${shellWord(program)} ${KERNELS}/${KERNEL_FILES[language]}\n`,
    ];
  }

  for (const name of INSTALLERS) yield standIn(name, name);
  for (const name of ['python', 'python3']) yield standIn(name, interpreters.python ?? 'python3');

  const inPython = pieces.filter(({ block }) => block.language === 'python');
  yield ['python.blocks', inPython.map(({ index, first }) => `${index} ${first}\n`).join('')];
  for (const piece of pieces) {
    yield [`${piece.index}.${piece.block.language}`, `${runnable(piece)}\n`];
  }
  for (const { index, lines } of inPython) yield [`${index}.written`, `${lines.join('\n')}\n`];
}

function runnable({ block, first, lines }: Piece): string {
  const code = lines.join('\n');
  switch (block.language) {
    case 'python':
      return withoutIPython(code);
    case 'javascript':
      return withoutModuleSyntax(code, first);
    case 'shell':
      return '\n'.repeat(first - 1) + code;
    case 'r':
      return code;
  }
}

function standIn(name: string, program: string): [string, string] {
  return [`bin/${name}`, `#!/bin/sh\nprogram=${shellWord(program)}\n. ${KERNELS}/stand-in.sh\n`];
}
