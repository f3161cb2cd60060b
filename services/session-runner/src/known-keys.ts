import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { decodeText, errorCode, explain, Refusal, type SlurmSettings } from '@replab/contracts';
import { fromHome } from '@replab/workspace';

const USUAL_FILES = ['~/.ssh/known_hosts', '/etc/ssh/ssh_known_hosts'];
const NO_SUCH_HOST = 1;

/** A known_hosts file with the head node's keys alone, under `alias`. It works in `folder`. */
export async function knownKeys(
  { host, port = 22, known_hosts }: SlurmSettings,
  env: NodeJS.ProcessEnv,
  { alias, folder }: { alias: string; folder: string },
): Promise<string> {
  const files = (known_hosts ? [known_hosts] : USUAL_FILES).map((file) => fromHome(file, env));
  const all = join(folder, 'known_hosts');
  await writeFile(all, (await Promise.all(files.map(readHosts))).join('\n'));

  const bare = await entriesOf(host.toLowerCase(), all, env);
  const own = port === 22 ? [] : await entriesOf(`[${host.toLowerCase()}]:${port}`, all, env);
  // As in OpenSSH, the keys of the bare name serve for a port that has none of its own.
  const trusted = [own, bare]
    .map((entries) => entries.filter(({ marker }) => !marker))
    .find(({ length }) => length > 0);
  if (!trusted) {
    throw new Refusal(
      'bad-settings',
      `There is no key of ${host} in ${files.join(' or ')}, so the Assistant could not tell it from an impostor.`,
      'Log in to it once with `ssh`, and check the fingerprint that it shows.',
    );
  }
  const revoked = [...own, ...bare].filter(({ marker }) => marker === '@revoked ');
  return [...trusted, ...revoked].map(({ marker, key }) => `${marker}${alias} ${key}\n`).join('');
}

function readHosts(file: string): Promise<string> {
  return readFile(file).then(decodeText, (error: unknown) => {
    if (errorCode(error) === 'ENOENT') return '';
    throw new Refusal(
      'bad-settings',
      `${file} cannot be read (${explain(error)}).`,
      'Check known_hosts under [slurm] in replab.toml.',
    );
  });
}

/** OpenSSH does the search, since a name may be hashed or a pattern. */
async function entriesOf(name: string, file: string, { PATH }: NodeJS.ProcessEnv) {
  const { stdout } = await promisify(execFile)('ssh-keygen', ['-F', name, '-f', file], {
    env: { PATH },
  }).catch((error: unknown) => {
    if ((error as { code?: unknown }).code === NO_SUCH_HOST) return { stdout: '' };
    throw new Refusal(
      'machine-lacks',
      `assistant_submits needs ssh-keygen, which failed (${explain(error)}).`,
      'Install it with `sudo apt-get install openssh-client`.',
    );
  });
  const entries = stdout.replace(/[ \t]+/g, ' ').matchAll(/^ ?(@\S+ )?[^#\s]\S* (\S+ \S+)/gm);
  return [...entries].map(([, marker = '', key = '']) => ({ marker, key }));
}
