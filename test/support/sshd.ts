import { execFileSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { locate, skipping, SYSTEM_PATH } from './machine.ts';
import { startMachine, whyNoMachine, type PrivateMachine } from './private-machine.ts';

export const SSH_PROGRAMS = { sshd: 'openssh-server', ssh: 'openssh-client' };

export interface LoginOptions {
  /** Printed before each command's own output, and shown as sshd's Banner. */
  banner?: string;
  /** Lines of sshd_config, which win over the usual ones. */
  config?: string[];
  hostKeyTypes?: string[];
}

export type Login = Awaited<ReturnType<typeof openLogin>>;

export const sshdUnavailable = () => skipping('SSH', whyNoMachine(SSH_PROGRAMS));

/** A login on a machine of its own, with no Slurm. `remove()` ends it for good. */
export async function startSshd(options: LoginOptions = {}) {
  const machine = await startMachine({ ownNetwork: false });
  const login = await openLogin(machine, options);
  return { ...login, remove: () => login.stop().then(machine.stop) };
}

/** Writes a new key pair, and gives the public key's line. */
export function makeKey(path: string, type = 'ed25519', ...options: string[]): string {
  rmSync(path, { force: true });
  const size = type === 'rsa' ? ['-b', '2048'] : [];
  execFileSync('ssh-keygen', [
    '-q',
    '-t',
    type,
    ...size,
    '-N',
    '',
    '-C',
    '',
    '-f',
    path,
    ...options,
  ]);
  return readFileSync(`${path}.pub`, 'utf8').trim();
}

/** A new user of the machine, and an sshd that lets them in. */
export async function openLogin(machine: PrivateMachine, options: LoginOptions = {}) {
  const { banner, config = [], hostKeyTypes = ['ed25519'] } = options;
  const user = machine.addUser();
  const at = (name: string) => join(user.folder, name);
  const makeHostKeys = () => hostKeyTypes.map((type) => makeKey(at(`host_${type}`), type));

  mkdirSync(at('bin'));
  writeFileSync(at('banner'), banner?.replace(/\n?$/, '\n') ?? '');
  writeFileSync(at('log'), '');
  writeFileSync(at('commands'), '');
  chownSync(at('commands'), user.uid, user.uid);
  const shell = [
    '#!/bin/sh',
    `export PATH='${at('bin')}:${SYSTEM_PATH}:${process.env['PATH']}'`,
    `export SLURM_CONF=${machine.folder}/slurm.conf`,
    `printf . >>${at('commands')}`,
    banner ? `cat ${at('banner')}` : '',
    'exec /bin/bash --norc "$@"',
  ];
  writeFileSync(user.shell, shell.join('\n'), { mode: 0o755 });
  writeFileSync(at('authorized_keys'), `${makeKey(at('key'))}\n`);
  const sshdConfig = [
    ...config,
    ...hostKeyTypes.map((type) => `HostKey ${at(`host_${type}`)}`),
    `AuthorizedKeysFile ${at('authorized_keys')}`,
    `AllowUsers ${user.name}`,
    `Banner ${banner ? at('banner') : 'none'}`,
    // The usual choice, sntrup761, makes each connection several times slower.
    'KexAlgorithms curve25519-sha256',
    'StrictModes no',
    'UsePAM no',
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'DisableForwarding yes',
  ];
  writeFileSync(at('sshd_config'), sshdConfig.join('\n'));

  const sshd = [locate('sshd') ?? 'sshd', '-i', '-f', at('sshd_config'), '-E', at('log')];
  const door = await listen(machine, sshd);
  const hostKeys = makeHostKeys();
  const known = hostKeys.map((key) => `[127.0.0.1]:${door.port} ${key}\n`);
  writeFileSync(at('known_hosts'), known.join(''));

  return {
    home: user.home,
    uid: user.uid,
    bin: at('bin'),
    authorizedKeys: at('authorized_keys'),
    /** As they were at the start. */
    hostKeys,
    settings: {
      host: '127.0.0.1',
      port: door.port,
      user: user.name,
      identity_file: at('key'),
      known_hosts: at('known_hosts'),
    },
    start: door.start,
    /** Breaks the open connections too. Their commands lose their streams, and are not killed. */
    stop: door.stop,
    /** The open connections go silent, as when a cable is pulled. */
    freeze: () => door.signal('SIGSTOP'),
    /** For new connections. */
    changeHostKey: () => void makeHostKeys(),
    connections: () => readFileSync(at('log'), 'utf8').match(/^Accepted /gm)?.length ?? 0,
    openConnections: door.open,
    commands: () => readFileSync(at('commands')).length,
  };
}

/** As inetd does, so that the port is on our loopback while sshd is in the machine's network. */
async function listen(machine: PrivateMachine, sshd: string[]) {
  const serving = new Set<ChildProcess>();
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const child = machine.spawn(sshd, { stdio: [socket, socket, 'ignore'], detached: true });
    socket.destroy();
    serving.add(child.once('exit', () => serving.delete(child)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const signal = (name: NodeJS.Signals) => {
    for (const { pid } of serving) {
      try {
        if (pid) process.kill(-pid, name);
      } catch {
        // It has just ended.
      }
    }
  };
  return {
    port,
    signal,
    open: () => serving.size,
    async start() {
      if (!server.listening) await once(server.listen(port, '127.0.0.1'), 'listening');
    },
    async stop() {
      server.close();
      signal('SIGKILL');
      await Promise.all([...serving].map((child) => once(child, 'exit')));
    },
  };
}
