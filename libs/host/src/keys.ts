import { createPrivateKey, generateKeyPairSync, randomUUID, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, readFile, rm } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { errorCode, oneLine, Refusal, type Actor, type KeyRole } from '@replab/contracts';
import type { Author } from '@replab/replication-store';
import { writeAtomically } from '@replab/workspace';
import type { Lab } from './lab.ts';

/** The person who runs this process. */
export function localHuman(): Actor {
  try {
    return `human:${oneLine(userInfo().username, 64)}`;
  } catch {
    // A container may run under a user id that has no name.
    return `human:uid-${process.getuid?.() ?? 0}`;
  }
}

/** An author who signs with this home's key for a role. The key is made and enrolled on first use. */
export async function signingAuthor(lab: Lab, role: KeyRole, actor: Actor): Promise<Author> {
  const file = join(await lab.home.privateFolder('keys'), `${role}.pem`);
  if (!existsSync(file)) await generate(file);
  return { actor, signer: await lab.bus.keyring.enrol(role, actor, await load(file)) };
}

/** Of two processes that race here, both end up with the winner's key. */
async function generate(file: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  const { privateKey } = generateKeyPairSync('ed25519');
  await writeAtomically(draft, privateKey.export({ type: 'pkcs8', format: 'pem' }), 0o600);
  try {
    await link(draft, file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft);
  }
}

async function load(file: string): Promise<KeyObject> {
  try {
    const key = createPrivateKey(await readFile(file));
    if (key.asymmetricKeyType !== 'ed25519') throw new Error('It is of another type.');
    return key;
  } catch (cause) {
    throw new Refusal(
      'bad-settings',
      `${file} is not a readable Ed25519 key.`,
      'Restore it, or delete it to have a new one made. What it signed stays valid.',
      { cause },
    );
  }
}
