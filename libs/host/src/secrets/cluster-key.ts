import { readFile } from 'node:fs/promises';
import { decodeText, explain, Refusal } from '@replab/contracts';
import { fromHome } from '@replab/workspace';
import type { Lab } from '../lab.ts';
import { parsePrivateKey, type PrivateKey } from './private-key.ts';

const REMEDY =
  'Make a key for the lab with `ssh-keygen -t ed25519 -N "" -f FILE`, authorize it on the cluster, and name it as identity_file under [slurm] in replab.toml.';

/** The key that the Assistant is handed, or why it cannot be. Undefined unless the lab has opted in. */
export async function clusterKeyOf({
  settings: { slurm },
  env,
}: Pick<Lab, 'settings' | 'env'>): Promise<PrivateKey | Refusal | undefined> {
  if (!slurm?.assistant_submits || !slurm.identity_file) return undefined;
  return readKeyFile(fromHome(slurm.identity_file, env));
}

export async function readKeyFile(path: string): Promise<PrivateKey | Refusal> {
  const key = await readFile(path).then(
    (bytes) => parsePrivateKey(decodeText(bytes)),
    (error: unknown) => `cannot be read (${explain(error)})`,
  );
  return typeof key === 'string'
    ? new Refusal('bad-settings', `The Assistant's key for the cluster, ${path}, ${key}.`, REMEDY)
    : key;
}
