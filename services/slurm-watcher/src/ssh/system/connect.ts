import type { Channel, Connection, Route } from '../connection.ts';
import { findMaster } from './masters.ts';
import { masterWords, startSsh, tellMaster } from './ssh-program.ts';

const SSH_FAILED = 255;

/** Connects with the system's ssh: one master, and a short-lived client of it for each command. */
export async function connectSystem(route: Route, signal: AbortSignal): Promise<Connection> {
  const { socket, isGone, close } = await findMaster(route, signal);
  let isBroken = false;

  function start(command: string): Channel {
    const ssh = startSsh(route, masterWords(socket), command);
    const ended = Promise.all([ssh.exited, ssh.closed]).then(async ([status]) => {
      // If the master dies between a command's exit and its last output, the status looks good.
      isBroken ||= !(await tellMaster(route, socket, 'check'));
      if (isBroken || status === null) throw route.troubles.broken();
      const stderr = ssh.stderr();
      const wasRefused = /^mux_client_request_session: session request failed/.test(stderr);
      return status === SSH_FAILED && wasRefused ? ('no-channel' as const) : { status, stderr };
    });
    ended.catch(() => undefined);
    return { stdin: ssh.child.stdin, stdout: ssh.child.stdout, ended, hangUp: ssh.kill };
  }

  return {
    isOpen: () => !isBroken && !isGone(),
    start: (command) => Promise.resolve(start(command)),
    close,
  };
}
