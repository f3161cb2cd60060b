import { createHash, createHmac } from 'node:crypto';
import { errorCode, type Refusal } from '@replab/contracts';
import { fromHome } from '@replab/workspace';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import type { Route } from '../connection.ts';
import { readText } from '../read-text.ts';

const USUAL_FILES = ['~/.ssh/known_hosts', '/etc/ssh/ssh_known_hosts'];

const ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

interface Entry {
  readonly file: string;
  readonly marker: string | undefined;
  readonly hosts: string;
  readonly type: string;
  readonly key: Buffer;
}

export interface KnownHost {
  /** Those with a known key come first, since the server shows only one of its keys. */
  readonly algorithms: ServerHostKeyAlgorithm[];
  /** Why the key is not to be trusted, if it is not. */
  readonly objection: (key: Buffer) => Refusal | undefined;
}

/** What the known_hosts files say of the cluster's login node, by the rules of sshd(8). */
export async function readKnownHost(route: Route): Promise<KnownHost> {
  const { settings, troubles } = route;
  const { port = 22 } = settings;
  const host = settings.host.toLowerCase();
  const name = port === 22 ? host : `[${host}]:${port}`;
  const entries = await readEntries(route);
  const own = entries.filter(({ hosts }) => matches(hosts, name));
  const portless = entries.filter(({ hosts }) => port !== 22 && matches(hosts, host));
  const all = [...own, ...portless];
  const listed = own.find(({ marker }) => !marker);
  // As in OpenSSH, the keys of the bare name serve for a port that has none of its own.
  const trusted = (listed ? own : portless).filter(({ marker }) => !marker);
  const isKnown = (algorithm: string) =>
    trusted.some(({ type }) => type === (algorithm.startsWith('rsa-') ? 'ssh-rsa' : algorithm));

  return {
    algorithms: ALGORITHMS.toSorted((a, b) => Number(isKnown(b)) - Number(isKnown(a))),
    objection(key) {
      const digest = createHash('sha256').update(key).digest('base64');
      const fingerprint = `SHA256:${digest.replace(/=+$/, '')}`;
      if (all.some((entry) => entry.marker === '@revoked' && entry.key.equals(key))) {
        return troubles.revokedKey(fingerprint);
      }
      if (trusted.some((entry) => entry.key.equals(key))) return undefined;
      if (all.some(({ marker }) => marker === '@cert-authority')) {
        return troubles.unsupported(`the @cert-authority line that vouches for ${name}`);
      }
      return listed
        ? troubles.changedKey({ name, file: listed.file }, fingerprint)
        : troubles.unknownHost(fingerprint);
    },
  };
}

async function readEntries({ settings, env, troubles }: Route): Promise<Entry[]> {
  const files = settings.known_hosts ? [settings.known_hosts] : USUAL_FILES;
  const read = async (file: string) => {
    const text = await readText(file).catch((error: unknown) => {
      if (errorCode(error) === 'ENOENT') return '';
      throw troubles.unreadable('known_hosts', file, error);
    });
    return text.split('\n').flatMap((line) => parse(line, file));
  };
  return (await Promise.all(files.map((file) => read(fromHome(file, env))))).flat();
}

function parse(line: string, file: string): Entry[] {
  const words = line.trim().split(/\s+/);
  const marker = words[0]?.startsWith('@') ? words.shift() : undefined;
  const [hosts, type, key] = words;
  if (!hosts || !type || !key || hosts.startsWith('#')) return [];
  return [{ file, marker, hosts, type, key: Buffer.from(key, 'base64') }];
}

function matches(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|')) {
    const [salt = '', hash] = hosts.slice('|1|'.length).split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  }
  const fitting = hosts.split(',').filter((pattern) => fits(pattern.replace(/^!/, ''), name));
  return fitting.length > 0 && !fitting.some((pattern) => pattern.startsWith('!'));
}

/** Only `*` and `?` are special. A glob library would take `[host]:22` for a set of letters. */
function fits(pattern: string, name: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern.toLowerCase() === name;
  const literal = pattern.replace(/[^\w*?]/g, '\\$&');
  return new RegExp(`^${literal.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'i').test(name);
}
