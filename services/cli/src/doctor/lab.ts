import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { formatBytes, isRefusal, parseSettings } from '@replab/contracts';
import { connectBus } from '@replab/eventlog';
import type { Context } from '../context.ts';
import { findProgram, howToInstall } from '../programs.ts';
import { check, ok, type Check, type Finding } from './check.ts';

/** A session's files lie in the log, the workspace and the project's folder. */
const AMPLE_DISK_BYTES = 10 * 1024 ** 3;
const VERSION_TIMEOUT_MS = 10_000;

/** What the lab itself stands on. */
export function checkLab({ home, env, remote }: Context): Promise<Check[]> {
  const settings = join(home.root, 'replab.toml');
  return Promise.all([
    check('Node', () => ok(process.versions.node)),
    check('settings', async () => {
      await home.settings();
      return ok(existsSync(settings) ? settings : `the defaults; there is no ${settings}`);
    }),
    check('folder', async () => {
      // `lab/` may be there and yet be another user's, which only entering it shows.
      const { scratch } = await home.sandboxOptions(parseSettings(), env);
      return disk(home.root, scratch);
    }),
    check('git', () => program(env, 'git')),
    check('git-lfs', async () => {
      const finding = await program(env, 'git-lfs');
      const found = "not installed, so a project's folder shows large files as pointers";
      return finding.status === 'ok' ? finding : { ...finding, status: 'warning', found };
    }),
    ...(remote
      ? [check('NATS', () => remoteServer(remote))]
      : [
          check('nats-server', () => embeddedServer(env)),
          ...['flock', 'setpriv'].map((name) => check(name, () => program(env, name))),
        ]),
  ]);
}

async function disk(root: string, folder: string): Promise<Finding> {
  const { bavail, bsize } = await statfs(folder);
  const found = `${root}, with ${formatBytes(bavail * bsize)} free`;
  const fix = 'Make room, or set REPLAB_HOME to a folder on a larger local disk.';
  return bavail * bsize < AMPLE_DISK_BYTES ? { status: 'warning', found, fix } : ok(found);
}

async function program(env: NodeJS.ProcessEnv, name: string): Promise<Finding> {
  try {
    const path = findProgram(name, env);
    const options = { env: { PATH: env['PATH'] }, timeout: VERSION_TIMEOUT_MS };
    const { stdout } = await promisify(execFile)(path, ['--version'], options);
    return ok(`${/\d+(\.\d+)+/.exec(stdout)?.[0] ?? 'an unknown version'}, at ${path}`);
  } catch (error) {
    const found = isRefusal(error, 'machine-lacks')
      ? 'not installed'
      : 'installed, but it does not run';
    return { status: 'failed', found, fix: howToInstall(name) };
  }
}

async function embeddedServer(env: NodeJS.ProcessEnv): Promise<Finding> {
  const finding = await program(env, 'nats-server');
  const minor = /^2\.(\d)\./.exec(finding.found)?.[1];
  if (minor === undefined) return finding;
  const fix =
    'Put nats-server 2.10 or later on the PATH: `go install github.com/nats-io/nats-server/v2@latest`.';
  return minor === '9'
    ? {
        status: 'warning',
        found: `${finding.found}. A power cut can cost it the last two minutes of the log`,
        fix,
      }
    : { status: 'failed', found: `${finding.found}, which is too old`, fix };
}

async function remoteServer(remote: NonNullable<Context['remote']>): Promise<Finding> {
  await (await connectBus({ ...remote, reconnect: false })).close();
  return ok('the server of REPLAB_NATS_URL answers, with JetStream');
}
