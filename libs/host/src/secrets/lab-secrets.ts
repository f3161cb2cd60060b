import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Replication } from '@replab/replication';
import { writeAtomically } from '@replab/workspace';
import { z } from 'zod';
import type { Lab } from '../lab.ts';
import { clusterKeyOf, readKeyFile } from './cluster-key.ts';
import { Fingerprint, fingerprintOf, isMatch } from './fingerprints.ts';
import { Secrets } from './secrets.ts';

const VALUES_REMEMBERED = 3;

/**
 * A replication's secrets as this process knows them. A comment may be typed in a shell that lacks
 * a variable, so whoever has one leaves its fingerprint in the lab's private folder for the others.
 * `keyFile` stands in for the cluster key of the settings.
 */
export async function secretsOf(
  lab: Pick<Lab, 'home' | 'env' | 'settings'>,
  { secrets: names = [] }: Pick<Replication, 'secrets'>,
  keyFile?: string,
): Promise<Secrets> {
  const { home, env } = lab;
  const own = new Secrets(names, env);
  const others: Fingerprint[] = [];
  for (const name of names) {
    const file = join(await home.privateFolder('secrets'), `${encodeURIComponent(name)}.json`);
    const recorded = await readFile(file, 'utf8')
      .then((text) => z.array(Fingerprint).parse(JSON.parse(text)))
      .catch(() => []);
    const value = own.known()[name];
    const earlier = recorded.filter((known) => !isMatch(known, Buffer.from(value ?? '')));
    if (value !== undefined && earlier.length === recorded.length) {
      const all = [fingerprintOf(name, value), ...earlier].slice(0, VALUES_REMEMBERED);
      await writeAtomically(file, JSON.stringify(all), 0o600);
    }
    others.push(...earlier);
  }
  const key = await (keyFile === undefined ? clusterKeyOf(lab) : readKeyFile(keyFile));
  return new Secrets(names, env, others, key);
}
