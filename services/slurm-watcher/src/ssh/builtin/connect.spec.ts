import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../../../../test/support/folders.ts';
import { refusalOf } from '../../../../../test/support/refusals.ts';
import {
  agentWith,
  clientOf,
  lockKey,
  sshdForTest,
} from '../../../../../test/support/ssh-client.ts';
import { makeKey, sshdUnavailable } from '../../../../../test/support/sshd.ts';

const logIn = (settings, env = {}) => clientOf('builtin', settings, { env }).run('true');
const fromWindows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

function strangers(count: number) {
  const paths = Array.from({ length: count }, () => join(folderWith(), 'key'));
  return { paths, keys: paths.map((path) => makeKey(path)) };
}

describe.skipIf(sshdUnavailable())('the built-in ssh', () => {
  it.each([
    ['a comma list', 'other,NAME,third KEY a comment'],
    ['odd spacing', '# note\n\nnot an-entry\n  NAME\tKEY  '],
    ['wildcards', '[127.*.?]:* KEY'],
    ['a negation of another host', '*,!other KEY'],
    ['the name without its port', '127.0.0.1 KEY'],
    ['an old key beside the new', 'NAME OTHER\nNAME KEY'],
    ['a key revoked for another host', '@revoked other KEY\nNAME KEY'],
    ['an authority beside the key', '@cert-authority * OTHER\nNAME KEY'],
  ])('trusts a known_hosts with %s', async (_, text) => {
    expect((await logInKnowing(text)).status).toBe(0);
  });

  it.each([
    ['a comment', '#,NAME KEY', 'is not known'],
    ['a negation', '[127.*]:*,!NAME KEY', 'is not known'],
    ['another port', '[127.0.0.1]:1 KEY', 'is not known'],
    ['a longer name', 'xNAME,NAME0,[127.0.0.1?]:* KEY', 'is not known'],
    ['the bare name, when the port has another', '127.0.0.1 KEY\nNAME OTHER', 'has changed'],
    ['an authority', '@cert-authority * KEY', '@cert-authority'],
  ])('does not trust a key in known_hosts for %s', async (_, text, words) => {
    expect((await refusalOf(logInKnowing(text))).message).toContain(words);
  });

  async function logInKnowing(text: string) {
    const { settings, hostKeys } = await sshdForTest();
    const values = {
      NAME: `[127.0.0.1]:${settings.port}`,
      KEY: hostKeys[0],
      OTHER: strangers(1).keys[0],
    };
    writeFileSync(
      settings.known_hosts,
      text.replace(/NAME|KEY|OTHER/g, (word) => values[word]),
    );
    return logIn(settings);
  }

  it('reads the usual files, hashed and saved on Windows, as the local user', async () => {
    const { host, port, user, known_hosts, identity_file } = (await sshdForTest()).settings;
    execFileSync('ssh-keygen', ['-H', '-f', known_hosts], { stdio: 'ignore' });
    const hashed = readFileSync(known_hosts, 'utf8');
    expect(hashed).toMatch(/^\|1\|/);
    const HOME = folderWith({
      '.ssh/known_hosts': fromWindows(hashed),
      '.ssh/id_ed25519': readFileSync(strangers(1).paths[0]),
      '.ssh/id_rsa': fromWindows(readFileSync(identity_file, 'utf8')),
    });
    expect((await logIn({ host, port }, { HOME, USER: user })).status).toBe(0);
  });

  it('reads a known_hosts that PowerShell has saved as UTF-16', async () => {
    const { settings } = await sshdForTest();
    const text = fromWindows(readFileSync(settings.known_hosts, 'utf8'));
    const known_hosts = join(folderWith(), 'known_hosts');
    writeFileSync(known_hosts, text, 'utf16le');
    expect((await logIn({ ...settings, known_hosts })).status).toBe(0);
  });

  it('tries the keys of the agent in turn, and says when they are too many', async () => {
    const { identity_file, ...settings } = (await sshdForTest({ config: ['MaxAuthTries 3'] }))
      .settings;
    const { paths } = strangers(3);
    expect((await logIn(settings, await agentWith(paths[0], identity_file))).status).toBe(0);
    const crowded = await agentWith(...paths, identity_file);
    expect((await refusalOf(logIn(settings, crowded))).message).toContain('too many keys');
  });

  it('tells having no key from having only a locked one', async () => {
    const { identity_file, ...settings } = (await sshdForTest()).settings;
    expect((await refusalOf(logIn(settings))).message).toContain('There is no key');
    lockKey(identity_file);
    const HOME = folderWith({ '.ssh/id_ed25519': readFileSync(identity_file) });
    expect((await refusalOf(logIn(settings, { HOME }))).remedy).toContain('ssh-add');
  });

  it.each([
    '',
    'Host cluster\n',
    '-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl\n-----END OPENSSH PRIVATE KEY-----',
  ])('refuses the key file %j', async (text) => {
    const { settings } = await sshdForTest();
    writeFileSync(settings.identity_file, text);
    expect((await refusalOf(logIn(settings))).message).toContain('is not a private key');
  });

  it("points to the system's ssh for a server with which it shares no algorithm", async () => {
    const config = ['KexAlgorithms sntrup761x25519-sha512@openssh.com'];
    const { remedy } = await refusalOf(logIn((await sshdForTest({ config })).settings));
    expect(remedy).toContain('ssh = "system"');
  });
});
