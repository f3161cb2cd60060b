import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parsePrivateKey } from './private-key.ts';
import { Secrets } from './secrets.ts';

function newKey(...options) {
  const folder = mkdtempSync(join(tmpdir(), 'replab-key-'));
  const path = join(folder, 'key');
  const comment = 'someone@a-machine-with-a-long-name.example '.repeat(4);
  execFileSync('ssh-keygen', ['-q', '-N', '', '-C', comment, '-f', path, ...options]);
  const [text, publicHalf] = [path, `${path}.pub`].map((file) => readFileSync(file, 'utf8'));
  rmSync(folder, { recursive: true });
  return { text, publicHalf };
}

const base64 = (input) => execFileSync('base64', { input, encoding: 'utf8' });

// With each kind of key goes a line of its file that lies in the secret.
describe.each([
  ['-t ed25519', 4],
  ['-t ecdsa', 6],
  ['-t rsa -b 2048', 20],
  ['-t rsa -b 2048 -m PEM', 20],
  ['-t ecdsa -m PEM', 1],
])('a key made with %s', (options, secretLine) => {
  const [key, other] = [newKey(...options.split(' ')), newKey(...options.split(' '))];
  const secrets = new Secrets([], {}, [], parsePrivateKey(key.text));

  it('is found whole, in JSON, in base64 and by one line', () => {
    expect(secrets.scrub(key.text)).toBe('[the cluster key]\n');
    expect(secrets.scrub(JSON.stringify(key.text))).toBe('"[the cluster key]\\n"');
    for (const text of [btoa(key.text), base64(key.text), key.text.split('\n')[secretLine]])
      expect(secrets.objectTo(text)).toMatchObject({ code: 'holds-secret' });
  });

  it('is not found in another key, or in its public half', () => {
    for (const text of [other.text, base64(other.text), key.publicHalf])
      expect(secrets.objectTo(text)).toBeUndefined();
  });

  it('is the same as Windows saves it', () => {
    expect(parsePrivateKey(key.text.trim().replaceAll('\n', ' \r\n')).text).toBe(key.text);
  });
});

it('says why a file cannot serve as the key', () => {
  for (const format of [[], ['-m', 'PEM']])
    expect(parsePrivateKey(newKey('-t', 'ecdsa', '-N', 'sesame', ...format).text)).toContain(
      'passphrase',
    );
  const { text, publicHalf } = newKey('-t', 'ed25519');
  for (const file of ['', publicHalf, text.split('\n').toSpliced(3, 2).join('\n')])
    expect(parsePrivateKey(file)).toContain('not a private key');
});
