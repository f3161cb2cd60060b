import type { Refusal } from '@replab/contracts';
import { fromHome } from '@replab/workspace';
import ssh2, { type ParsedKey } from 'ssh2';
import type { Route } from '../connection.ts';
import { readText } from '../read-text.ts';

const USUAL_FILES = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa'];

export interface Identity {
  readonly key: ParsedKey;
  /** The socket of the agent that signs with it, if we have only the public half. */
  readonly agent?: string;
}

export interface Identities {
  readonly usable: Identity[];
  /** About a key that might have served, were it not for its passphrase. */
  readonly locked?: Refusal | undefined;
}

/** The key that the settings name and no other, or else the agent's keys and the usual files. */
export async function findIdentities(route: Route): Promise<Identities> {
  const { settings, env, troubles } = route;
  if (settings.identity_file) {
    return { usable: await named(fromHome(settings.identity_file, env), route) };
  }

  const usable = await inAgent(env);
  let locked: Refusal | undefined;
  for (const path of USUAL_FILES.map((file) => fromHome(file, env))) {
    const text = await readText(path).catch(() => '');
    const key = parse(text);
    if (usable.some((identity) => holds(text, identity))) continue;
    if (key === 'locked') locked ??= troubles.lockedKey(path);
    else if (key?.isPrivateKey()) usable.push({ key });
  }
  return { usable, locked };
}

/** Why the named key cannot serve without an agent, if that is plain from its file. */
export async function needOfAgent(path: string, route: Route): Promise<Refusal | undefined> {
  const text = await readKeyFile(path, route);
  const key = parse(text);
  if (key === undefined || (key !== 'locked' && key.isPrivateKey())) return undefined;
  if ((await inAgent(route.env)).some((identity) => holds(text, identity))) return undefined;
  return key === 'locked' ? route.troubles.lockedKey(path) : route.troubles.publicKey(path);
}

async function named(path: string, route: Route): Promise<Identity[]> {
  const text = await readKeyFile(path, route);
  const key = parse(text);
  if (key !== 'locked' && key?.isPrivateKey()) return [{ key }];

  // A locked key in a PEM format hides its public half too, so any of the agent's might be it.
  const isOpaque = key === 'locked' && !text.includes('OPENSSH PRIVATE KEY');
  const held = (await inAgent(route.env)).filter((identity) => isOpaque || holds(text, identity));
  if (held.length > 0) return held;
  if (key === 'locked') throw route.troubles.lockedKey(path);
  throw key ? route.troubles.publicKey(path) : route.troubles.notAKey(path);
}

function readKeyFile(path: string, { troubles }: Route): Promise<string> {
  return readText(path).catch((error: unknown) => {
    throw troubles.unreadable('identity_file', path, error);
  });
}

function parse(text: string): ParsedKey | 'locked' | undefined {
  const key = ssh2.utils.parseKey(text.trim());
  if (!(key instanceof Error)) return key;
  return /passphrase/i.test(key.message) || text.includes('ENCRYPTED') ? 'locked' : undefined;
}

/** OpenSSH's files carry the public key in the clear, even when the private key is locked. */
function holds(text: string, { key }: Identity): boolean {
  const body = Buffer.from(text.replace(/^-----.*$/gm, ''), 'base64');
  const wanted = key.getPublicSSH();
  return body.includes(wanted) || text.includes(wanted.toString('base64'));
}

/** An agent that has gone away holds no keys. */
function inAgent(env: NodeJS.ProcessEnv): Promise<Identity[]> {
  const agent = env['SSH_AUTH_SOCK'];
  if (!agent) return Promise.resolve([]);
  return new Promise((resolve) => {
    new ssh2.OpenSSHAgent(agent).getIdentities((_error, keys = []) => {
      resolve((keys as ParsedKey[]).map((key) => ({ key, agent })));
    });
  });
}
