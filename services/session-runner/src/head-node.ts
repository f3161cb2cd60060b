import { mkdir, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { explain, Refusal, type Contact, type SlurmSettings } from '@replab/contracts';
import { Interruption, type Assignment, type Lab } from '@replab/host';
import type { LoopbackService, Mount } from '@replab/sandbox';
import { knownKeys } from './known-keys.ts';

/** What the Assistant calls the head node. */
export const CLUSTER = 'cluster';
/** In a session's folder, the copy of the key that the session was handed. */
export const KEY_COPY = 'ssh/cluster_key';
/** Unlike ~/.ssh, OpenSSH reads this whoever owns it, and wherever the home is. */
const CONFIG_FOLDER = '/etc/ssh';
const TUNNEL_PORT = 2222;

/** What lets one session log in to the cluster's head node, and reach nothing else. */
export interface HeadNode {
  readonly mount: Mount;
  readonly tunnel: LoopbackService;
  contacts(): Contact[];
}

/** Undefined unless the lab lets the Assistant submit. With no usable key, the replication pauses. */
export async function openHeadNode(
  { settings: { slurm }, env }: Lab,
  { secrets, folder }: Assignment,
): Promise<HeadNode | undefined> {
  const { clusterKey } = secrets;
  if (!slurm || !clusterKey) return undefined;
  const source = join(folder, 'ssh');
  try {
    if (clusterKey instanceof Refusal) throw clusterKey;
    const known = await knownKeys(slurm, env, { alias: CLUSTER, folder });
    await mkdir(source);
    await writeFile(join(source, 'ssh_known_hosts'), known);
    await writeFile(join(source, 'ssh_config'), sshConfig(slurm, env));
    // A copy, because OpenSSH refuses a key that others can read or that Windows has saved.
    await writeFile(join(folder, KEY_COPY), clusterKey.text, { mode: 0o400 });
  } catch (error) {
    throw error instanceof Refusal ? new Interruption('key-refused', explain(error)) : error;
  }
  return { mount: { source, target: CONFIG_FOLDER, writable: false }, ...tunnelTo(slurm) };
}

function sshConfig({ user }: SlurmSettings, env: NodeJS.ProcessEnv): string {
  const name = user ?? (env['USER'] || userInfo().username);
  return `Host ${CLUSTER}
  HostName 127.0.0.1
  Port ${TUNNEL_PORT}
  User "${name.replace(/["\\]/g, '\\$&')}"
  IdentityFile /etc/${KEY_COPY}
  IdentitiesOnly yes
  HostKeyAlias ${CLUSTER}
  StrictHostKeyChecking yes
  CheckHostIP no
  UpdateHostKeys no
  BatchMode yes
  ConnectTimeout 30
  ServerAliveInterval 30
`;
}

function tunnelTo({ host, port = 22 }: SlurmSettings): Omit<HeadNode, 'mount'> {
  let connections = 0;
  return {
    tunnel: {
      port: TUNNEL_PORT,
      accept(inside) {
        connections += 1;
        const outside = connect({ host, port, allowHalfOpen: true, noDelay: true });
        outside.on('error', () => inside.destroy()).pipe(inside);
        inside.on('close', () => outside.destroy()).pipe(outside);
      },
    },
    contacts: () => (connections > 0 ? [{ host, port, allowed: true, connections }] : []),
  };
}
