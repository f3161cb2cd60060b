import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { SlurmSettings } from '../../libs/contracts/src/index.ts';
import { openSsh } from '../../services/slurm-watcher/src/ssh/open-ssh.ts';
import { folderWith } from './folders.ts';
import { SYSTEM_PATH } from './machine.ts';
import { startSshd, type LoginOptions } from './sshd.ts';

export const KINDS = ['builtin', 'system'];
export const IMPATIENT = { connectSeconds: 1, keepAliveSeconds: 1, keepAliveMisses: 1 };

export const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** An sshd that is removed when the test ends. */
export async function sshdForTest(options?: LoginOptions) {
  const login = await startSshd(options);
  onTestFinished(login.remove);
  return login;
}

/** The product's client, apart from this machine's own ssh_config, and closed when the test ends. */
export function clientOf(kind: string, settings: object, { env = {}, timing = undefined } = {}) {
  const ssh_options = kind === 'system' ? ['-F', '/dev/null'] : [];
  const ssh = openSsh(
    SlurmSettings.parse({ ssh: kind, ssh_options, ...settings }),
    { PATH: SYSTEM_PATH, HOME: folderWith(), ...env },
    timing,
  );
  onTestFinished(() => ssh.close());

  async function run(command: string, exchange = {}) {
    let stdout = '';
    const read = async (output) => void (stdout = (await buffer(output)).toString());
    const exit = await ssh.run(command, { input: [], read, ...exchange });
    return { ...exit, stdout };
  }
  return { run, close: () => ssh.close() };
}

/** A real ssh-agent that holds those keys. Gives the variable that leads to it. */
export async function agentWith(...keyFiles: string[]) {
  const env = { PATH: SYSTEM_PATH, SSH_AUTH_SOCK: join(folderWith(), 'agent') };
  const agent = spawn('setpriv', ['--pdeathsig=KILL', 'ssh-agent', '-D', '-a', env.SSH_AUTH_SOCK], {
    env,
  });
  onTestFinished(() => void agent.kill());
  await once(agent.stdout, 'data');
  if (keyFiles.length > 0) execFileSync('ssh-add', ['-q', ...keyFiles], { env });
  return { SSH_AUTH_SOCK: env.SSH_AUTH_SOCK };
}

/** Gives a key file a passphrase. */
export function lockKey(path: string, ...options: string[]) {
  execFileSync('ssh-keygen', [
    '-q',
    '-p',
    '-a',
    '1',
    '-P',
    '',
    '-N',
    'open sesame',
    '-f',
    path,
    ...options,
  ]);
}
