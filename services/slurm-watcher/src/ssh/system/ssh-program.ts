import { spawn } from 'node:child_process';
import { errorCode } from '@replab/contracts';
import { fromHome } from '@replab/workspace';
import { tailOf, type Route } from '../connection.ts';
import { optionPath } from '../troubles.ts';

export const options = (...pairs: string[]) => pairs.flatMap((pair) => ['-o', pair]);

/** The words that lead to the login node. For each `-o`, ssh takes the first value that it meets. */
export function loginWords({ settings, env, timing }: Route): string[] {
  const { port, user, identity_file, known_hosts, ssh_options } = settings;
  const path = (typed: string) => optionPath(fromHome(typed, env));
  return [
    ...options('BatchMode=yes', 'StrictHostKeyChecking=yes', 'UpdateHostKeys=no'),
    ...options('ClearAllForwardings=yes', 'RemoteCommand=none', 'PermitLocalCommand=no'),
    ...(port ? ['-p', String(port)] : []),
    ...(user ? ['-l', user] : []),
    ...(identity_file ? options(`IdentityFile=${path(identity_file)}`, 'IdentitiesOnly=yes') : []),
    ...(known_hosts
      ? options(`UserKnownHostsFile=${path(known_hosts)}`, 'GlobalKnownHostsFile=/dev/null')
      : []),
    ...ssh_options,
    ...options(
      `ConnectTimeout=${timing.connectSeconds}`,
      `ServerAliveInterval=${timing.keepAliveSeconds}`,
      `ServerAliveCountMax=${timing.keepAliveMisses}`,
    ),
    ...['-T', '-a', '-x'],
  ];
}

/** The words that lead to a master. If it is gone or full, ssh must not log in by itself. */
export function masterWords(socket: string): string[] {
  const path = socket.replaceAll('%', '%%');
  return ['-F', '/dev/null', '-S', path, '-T', ...options('BatchMode=yes', 'ProxyCommand=false')];
}

/** In a session of its own, so that not even a jump host's ssh finds a terminal to ask on. */
export function startSsh({ settings, env, troubles }: Route, words: string[], command?: string) {
  const child = spawn('ssh', [...words, '--', settings.host, ...(command ? [command] : [])], {
    env: { ...env, SSH_ASKPASS_REQUIRE: 'never', DISPLAY: undefined },
    detached: true,
  });
  const exited = new Promise<number | null>((resolve, refuse) => {
    child.once('exit', resolve);
    child.on('error', (error) => refuse(errorCode(error) === 'ENOENT' ? troubles.noSsh() : error));
  });
  const closed = new Promise((resolve) => child.once('close', resolve));
  const kill = () => {
    try {
      if (child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid);
    } catch {
      // It has just ended.
    }
    for (const stream of child.stdio) stream?.destroy();
  };
  return { child, exited, closed, kill, stderr: tailOf(child.stderr) };
}

/** Sends a master `check` or `exit`, and tells whether it answered. */
export async function tellMaster(route: Route, socket: string, order: string): Promise<boolean> {
  return (await startSsh(route, [...masterWords(socket), '-O', order]).exited) === 0;
}
