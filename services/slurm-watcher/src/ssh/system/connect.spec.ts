import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../../../../../test/support/folders.ts';
import { locate, SYSTEM_PATH } from '../../../../../test/support/machine.ts';
import { refusalOf } from '../../../../../test/support/refusals.ts';
import { agentWith, clientOf, soon, sshdForTest } from '../../../../../test/support/ssh-client.ts';
import { sshdUnavailable } from '../../../../../test/support/sshd.ts';

const hostBlock = (alias: string, { settings }, ...more: string[]) =>
  [
    `Host ${alias}`,
    `HostName ${settings.host}`,
    `Port ${settings.port}`,
    `User ${settings.user}`,
    `IdentityFile ${settings.identity_file}`,
    `UserKnownHostsFile ${settings.known_hosts}`,
    ...more,
    '',
  ].join('\n');

function configured(config: string, { words = [] as string[], env = {} } = {}) {
  const path = join(folderWith({ config }), 'config');
  return clientOf('system', { host: 'cluster', ssh_options: ['-F', path, ...words] }, { env });
}

describe.skipIf(sshdUnavailable())("the system's ssh", () => {
  it('follows an alias, but not into a terminal, forwarding or a command of its own', async () => {
    const login = await sshdForTest({ config: ['DisableForwarding no'] });
    const habits = ['RequestTTY force', 'ForwardAgent yes', 'RemoteCommand tmux'];
    const { run } = configured(hostBlock('cluster', login, ...habits), { env: await agentWith() });
    const { stdout } = await run('tty; echo "agent:$SSH_AUTH_SOCK"');
    expect(stdout).toBe('not a tty\nagent:\n');
  });

  it('checks the host key, whatever the options and the config say', async () => {
    const login = await sshdForTest();
    writeFileSync(login.settings.known_hosts, '');
    const config = hostBlock('cluster', login, 'StrictHostKeyChecking no');
    const { run } = configured(config, { words: ['-o', 'StrictHostKeyChecking=accept-new'] });
    expect((await refusalOf(run('true'))).message).toContain('is not known');
  });

  it('goes through a jump host, and tells what is wrong there', async () => {
    const [jump, login] = [
      await sshdForTest({ config: ['DisableForwarding no'] }),
      await sshdForTest(),
    ];
    const config = hostBlock('jump', jump) + hostBlock('cluster', login);
    const { run, close } = configured(config, { words: ['-J', 'jump'] });
    expect((await run('pwd')).stdout).toBe(`${login.home}\n`);
    await run('true');
    expect([jump.connections(), login.connections()]).toEqual([1, 1]);
    await close();
    await soon(() => expect(jump.openConnections()).toBe(0));

    await login.stop();
    expect((await refusalOf(run('true'))).message).toContain('it refuses the connection');
    writeFileSync(jump.settings.known_hosts, '');
    const { message } = await refusalOf(run('true'));
    expect(message).toMatch(new RegExp(`:${jump.settings.port} .* is not known`));
  });

  it("uses the user's own login, leaves it open, and says how to renew it", async () => {
    const login = await sshdForTest();
    const socket = join(folderWith(), 'my %% master');
    const { run, close } = configured(
      hostBlock('cluster', login, `ControlPath "${socket}"`, 'ControlPersist 60'),
    );
    const authorized = readFileSync(login.authorizedKeys);
    // The server lets in nobody but the person who follows the remedy.
    writeFileSync(login.authorizedKeys, '');
    async function followRemedy() {
      const { code, message, remedy } = await refusalOf(run('true'));
      expect([code, message]).toEqual(['cluster-login', expect.stringContaining('has expired')]);
      writeFileSync(login.authorizedKeys, authorized);
      await promisify(exec)(`${/`(.+)`/.exec(remedy)[1]} >/dev/null 2>&1`, {
        env: { PATH: SYSTEM_PATH },
      });
      writeFileSync(login.authorizedKeys, '');
    }

    await followRemedy();
    expect((await run('true')).status).toBe(0);
    await close();
    expect((await run('true')).status).toBe(0);
    expect(login.connections()).toBe(1);

    await login.stop();
    await soon(() => expect(readdirSync(dirname(socket))).toEqual([]));
    await login.start();
    await followRemedy();
    expect((await run('true')).status).toBe(0);
  });

  it("logs in by itself when the user's master is not running and a key is enough", async () => {
    const login = await sshdForTest();
    const shared = [
      'ControlMaster auto',
      `ControlPath ${folderWith()}/master`,
      'ControlPersist yes',
    ];
    const { run, close } = configured(hostBlock('cluster', login, ...shared));
    expect((await run('true')).status).toBe(0);
    await close();
    await soon(() => expect(login.openConnections()).toBe(0));
  });

  it('keeps its master while idle, and leaves none when the process is killed', async () => {
    const [mine, theirs] = [await sshdForTest(), await sshdForTest()];
    const { run } = clientOf('system', mine.settings);
    await run('true');

    const built = new URL('../../../dist/ssh/open-ssh.js', import.meta.url);
    const settings = { ...theirs.settings, ssh: 'system', ssh_options: ['-F', '/dev/null'] };
    const program = `const { openSsh } = await import(${JSON.stringify(built)});
      await openSsh(${JSON.stringify(settings)}, process.env).run('true', { input: [], read() {} });
      console.log('connected');`;
    const bin = folderWith({
      ssh: { executable: `#!/bin/sh\necho "$@" >"$0.words"; exec ${locate('ssh')} "$@"` },
    });
    const child = spawn(process.execPath, ['--input-type=module', '-e', program], {
      env: { PATH: `${bin}:${SYSTEM_PATH}` },
    });
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    expect(theirs.openConnections()).toBe(1);
    child.kill('SIGKILL');
    await soon(() => expect(theirs.openConnections()).toBe(0));
    const socket = /-S (\S+)/.exec(readFileSync(join(bin, 'ssh.words'), 'utf8'))[1];
    // This works only once the master has removed its socket.
    await soon(() => rmdirSync(dirname(socket)));

    await run('true');
    expect(mine.connections()).toBe(1);
  });

  it('explains a bad option, a key that others can read, and a missing ssh', async () => {
    const login = await sshdForTest();
    const config = hostBlock('cluster', login);
    const refusal = (options = {}) => refusalOf(configured(config, options).run('true'));
    expect((await refusal({ words: ['-o', 'Prot=22'] })).message).toContain(
      'Bad configuration option',
    );
    expect((await refusal({ env: { PATH: folderWith() } })).remedy).toContain('openssh-client');
    chmodSync(login.settings.identity_file, 0o644);
    expect((await refusal()).remedy).toContain('chmod 600');
  });
});
