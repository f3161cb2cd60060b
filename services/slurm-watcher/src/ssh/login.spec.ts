import { execFileSync, execSync } from 'node:child_process';
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import {
  agentWith,
  clientOf,
  KINDS,
  lockKey,
  sshdForTest,
} from '../../../../test/support/ssh-client.ts';
import { makeKey, sshdUnavailable } from '../../../../test/support/sshd.ts';

const SECOND_FACTOR = ['AuthenticationMethods publickey,password', 'PasswordAuthentication yes'];

const fingerprintOf = (input: string) =>
  execFileSync('ssh-keygen', ['-lf', '-'], { input }).toString().split(' ')[1];

describe.skipIf(sshdUnavailable()).each(KINDS)('logging in with the %s ssh', (kind) => {
  const logIn = (settings, env = {}) => clientOf(kind, settings, { env }).run('true');
  async function refused(settings, env = {}) {
    const refusal = await refusalOf(logIn(settings, env));
    expect(refusal.code).toBe('cluster-login');
    return refusal;
  }

  it('refuses an unknown host, writes no key, and reads the file anew on the next try', async () => {
    const { settings, hostKeys, connections } = await sshdForTest({
      banner: 'Permission denied (x)',
    });
    const listed = readFileSync(settings.known_hosts);
    writeFileSync(settings.known_hosts, '');
    const { run } = clientOf(kind, settings);
    const { message, remedy } = await refusalOf(run('true'));
    expect(message).toContain(`(${fingerprintOf(hostKeys[0])}) is not known`);
    expect(remedy).toContain(`-p ${settings.port} user1@127.0.0.1\``);
    expect([readFileSync(settings.known_hosts, 'utf8'), connections()]).toEqual(['', 0]);
    writeFileSync(settings.known_hosts, listed);
    expect((await run('true')).status).toBe(0);
  });

  it('refuses a changed host key, and gives a command that forgets the old one', async () => {
    const { settings, changeHostKey, connections } = await sshdForTest();
    changeHostKey();
    const { message, remedy } = await refused(settings);
    expect(message).toMatch(/\(SHA256:\S{43}\) has changed/);
    execSync(/`(ssh-keygen -R .+?)`/.exec(remedy)[1], { stdio: 'ignore' });
    expect((await refused(settings)).message).toContain('is not known');
    expect(connections()).toBe(0);
  });

  it('refuses a revoked host key, even one that is also listed', async () => {
    const { settings, hostKeys } = await sshdForTest();
    appendFileSync(settings.known_hosts, `@revoked * ${hostKeys[0]}\n`);
    expect((await refused(settings)).message).toContain('revoked');
  });

  it.each(['ecdsa', 'rsa'])('works with only %s keys known on either side', async (type) => {
    const login = await sshdForTest({ hostKeyTypes: ['ed25519', type] });
    const { settings } = login;
    writeFileSync(settings.known_hosts, `[127.0.0.1]:${settings.port} ${login.hostKeys[1]}\n`);
    writeFileSync(login.authorizedKeys, makeKey(settings.identity_file, type));
    expect((await logIn(settings)).status).toBe(0);
    const env = await agentWith(settings.identity_file);
    lockKey(settings.identity_file, '-m', 'PEM');
    expect((await logIn(settings, env)).status).toBe(0);
  });

  it('finds files by ~, in a home with an awkward name', async () => {
    const { settings } = await sshdForTest();
    const HOME = join(folderWith({ [`100% "Jo's"/.keep`]: '' }), `100% "Jo's"`);
    copyFileSync(settings.identity_file, join(HOME, 'key'));
    copyFileSync(settings.known_hosts, join(HOME, 'hosts'));
    const typed = { ...settings, identity_file: '~/key', known_hosts: '~/hosts' };
    expect((await logIn(typed, { HOME })).status).toBe(0);
  });

  it('asks for ssh-add for a locked key, and picks it out of a crowded agent', async () => {
    const { settings } = await sshdForTest({ config: ['MaxAuthTries 2'] });
    const others = ['a', 'b', 'c'].map((name) => join(folderWith(), name));
    for (const path of others) makeKey(path);
    const holding = await agentWith(...others, settings.identity_file);
    lockKey(settings.identity_file);
    for (const env of [
      {},
      { SSH_AUTH_SOCK: join(folderWith(), 'gone') },
      await agentWith(...others),
    ]) {
      expect((await refused(settings, env)).remedy).toContain(`ssh-add ${settings.identity_file}`);
    }
    expect((await logIn(settings, holding)).status).toBe(0);
  });

  it('takes a public key only when the agent has its private half', async () => {
    const { settings } = await sshdForTest();
    const typed = { ...settings, identity_file: `${settings.identity_file}.pub` };
    expect((await refused(typed)).message).toContain('is a public key');
    expect((await logIn(typed, await agentWith(settings.identity_file))).status).toBe(0);
  });

  it('names a key file that is missing', async () => {
    const { settings } = await sshdForTest();
    const identity_file = join(folderWith(), 'typo');
    const { message } = await refused({ ...settings, identity_file });
    expect(message).toBe(`${identity_file} does not exist.`);
  });

  it('tells how to install a key that the server does not accept', async () => {
    const { settings, authorizedKeys } = await sshdForTest({
      banner: 'Host key verification failed.\r',
    });
    writeFileSync(authorizedKeys, '');
    const { message, remedy } = await refused(settings);
    expect(message).toContain(`does not accept the key ${settings.identity_file}`);
    expect(remedy).toContain('ssh-copy-id');
  });

  it.each([
    ['a second factor', SECOND_FACTOR],
    ['answers to questions', ['PubkeyAuthentication no', 'KbdInteractiveAuthentication yes']],
  ])('points to a shared login when the server wants %s', async (_, config) => {
    const { settings } = await sshdForTest({ config });
    const fromFile = await refused(settings);
    expect(fromFile.message).toContain('asks for a password or a second factor');
    expect(fromFile.remedy).toContain('ControlPath');
    expect(fromFile.remedy.includes('ssh = "system"')).toBe(kind === 'builtin');
    const env = await agentWith(settings.identity_file);
    lockKey(settings.identity_file);
    expect((await refused(settings, env)).message).toBe(fromFile.message);
  });
});
