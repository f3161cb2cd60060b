import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { measureFolder, pack, unpack } from './archives.ts';
import type { Build, Builder } from './builder.ts';
import { SITE_CA } from './recipe.ts';
import { runProgram } from './run-program.ts';

/** What Apptainer would carry from the user's shell into a step. */
const CARRIED_IN = /^(APPTAINER|SINGULARITY)(ENV_|_(BIND|MOUNT|OVERLAY))|_proxy$/i;
const NAMES_A_SOURCE = /^(\/|[a-z]+:\/\/|(docker|oci)-(archive|daemon):|oci:)/;

/** Runs the recipe's steps one by one in the image's own folder, as root of a user namespace. */
export function apptainerBuilder(program: string, hostEnv: NodeJS.ProcessEnv): Builder {
  const env = Object.fromEntries(
    Object.entries(hostEnv).filter(([name]) => !CARRIED_IN.test(name)),
  );
  return {
    name: 'apptainer',
    close: () => Promise.resolve(),
    async build(build) {
      const { recipe, root, log } = build;
      await layBase(program, env, build);
      await makeMountPoints(root);
      await cp(recipe.folder, join(root, 'recipe'), { recursive: true });
      for (const { name, title } of recipe.steps) {
        log.step(title);
        await runStep(program, env, build, name);
      }
      await rm(join(root, 'recipe'), { recursive: true, force: true });
      return measureFolder(root, build);
    },
  };
}

/** By way of an archive whatever the base is, since that makes every file this user's. */
async function layBase(program: string, env: NodeJS.ProcessEnv, build: Build): Promise<void> {
  const { base, work } = build;
  const archive = base.kind === 'tarball' ? base.place : join(work, 'base.tar');
  if (base.kind === 'folder') await pack(base.place, archive, build);
  if (base.kind === 'image') {
    const source = NAMES_A_SOURCE.test(base.place) ? base.place : `docker://${base.place}`;
    await runProgram(program, ['build', '--sandbox', '--fix-perms', join(work, 'base'), source], {
      env: { ...env, ...build.variables, SSL_CERT_FILE: join(build.recipe.folder, SITE_CA) },
      signal: build.signal,
      onLine: build.log.line,
    });
    await pack(join(work, 'base'), archive, build);
  }
  await unpack(archive, build.root, build);
}

/** Apptainer does not make them in an image that it may write to. */
async function makeMountPoints(root: string): Promise<void> {
  for (const name of ['dev', 'etc', 'proc', 'sys'])
    await mkdir(join(root, name), { recursive: true });
  for (const name of ['etc/hosts', 'etc/resolv.conf']) {
    // It may be a link, which would lead out of the image.
    await rm(join(root, name), { force: true });
    await writeFile(join(root, name), '');
  }
}

function runStep(program: string, env: NodeJS.ProcessEnv, build: Build, name: string) {
  // As variables, not arguments, so that `ps` shows other users no password.
  const prefix = `${basename(program).toUpperCase()}ENV_`;
  const given = Object.entries(build.variables).map(([key, text]) => [prefix + key, text] as const);
  const options = [
    process.getuid?.() === 0 ? '--userns' : '--fakeroot',
    ...['--writable', '--cleanenv', '--no-eval', '--pid', '--pwd', '/'],
    ...['--no-mount', 'home,cwd,tmp,bind-paths,hostfs'],
    // A site's proxy may be known only there.
    ...['--bind', '/etc/hosts:/etc/hosts:ro'],
  ];
  return runProgram(
    program,
    ['--silent', 'exec', ...options, build.root, 'sh', '/recipe/run', name],
    {
      env: { ...env, ...Object.fromEntries(given) },
      signal: build.signal,
      onLine: build.log.line,
    },
  );
}
