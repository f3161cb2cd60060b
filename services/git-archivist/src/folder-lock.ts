import { randomInt, randomUUID } from 'node:crypto';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Refusal } from '@replab/contracts';
import { INSTANCE, isSuspended, pidOf, type Lab } from '@replab/host';

const PATIENCE_MS = 10 * 60_000;

/**
 * Lets one archivist at a time write a project's folder, whichever process it is in. Each puts down
 * a claim and goes on only if it finds no other, so a dead one's can be removed without a race.
 * `work` is told whether there was such a claim.
 */
export async function withFolderLock<Value>(
  { home, presence }: Lab,
  name: string,
  work: (afterCrash: boolean) => Promise<Value>,
): Promise<Value> {
  const folder = await home.privateFolder('locks', name);
  const mine = `${INSTANCE}.${randomUUID()}`;
  const deadline = performance.now() + PATIENCE_MS;
  while (true) {
    await writeFile(join(folder, mine), '');
    let rival: string | undefined;
    try {
      const others = (await readdir(folder)).filter((claim) => claim !== mine);
      for (const [owner = ''] of others.map((claim) => claim.split('.'))) {
        if (await presence.isAlive(owner)) rival = owner;
      }
      if (rival === undefined) {
        const value = await work(others.length > 0);
        await Promise.all(others.map((claim) => rm(join(folder, claim), { force: true })));
        return value;
      }
    } finally {
      await rm(join(folder, mine), { force: true });
    }
    if (performance.now() > deadline || isSuspended(rival)) {
      const message = `Process ${pidOf(rival)} is writing the folder of ${name}, and does not finish.`;
      throw new Refusal('work-failed', message, 'If it is suspended, continue it or end it.');
    }
    await setTimeout(randomInt(5, 50));
  }
}
