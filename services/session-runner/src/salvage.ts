import { existsSync } from 'node:fs';
import { readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Digest, explain, LAYOUT, oneLine, Role, type Tree } from '@replab/contracts';
import { secretsOf, type Assignment, type Lab } from '@replab/host';
import type { ServiceContext } from '@replab/host/nest';
import { maySalvage, type Replication } from '@replab/replication';
import { getTree, writeAtomically } from '@replab/workspace';
import { z } from 'zod';
import { RUNNER } from './author.ts';
import { rescueScratch, snapshotLeftBehind } from './files/workspace.ts';
import { mayWrite } from './harvest.ts';
import { KEY_COPY } from './head-node.ts';
import { storeTranscript } from './transcript.ts';
import { unfinishedWork } from './unfinished.ts';

const MARK = 'salvage.json';

const Mark = z.object({
  start: z.number(),
  role: Role,
  tree: Digest,
  stateFile: z.object({ mode: z.literal('file'), digest: Digest, size: z.number() }),
});

/**
 * Says that a session's folder is whole, and gives the function that takes that back. In one that
 * is half laid out or half cleared away, every missing file would pass for a deletion.
 */
export async function markForSalvage(
  { folder, state, start }: Assignment,
  role: Role,
  base: Tree,
): Promise<() => Promise<void>> {
  const mark = { start, role, tree: state.tree, stateFile: base.get(LAYOUT.state) };
  await writeAtomically(join(folder, MARK), JSON.stringify(mark));
  return () => rm(join(folder, MARK), { force: true });
}

/**
 * Saves the transcripts and files of sessions whose runner died or failed, once their sandboxes are
 * ended. With no `only`, that is for every replication.
 */
export async function salvageSessions(
  lab: Lab,
  log: ServiceContext['log'],
  only?: string,
): Promise<void> {
  for (const { key, isSound, takeOver } of await lab.sessionFolders.left()) {
    const [name = '', claim = ''] = key.split('.');
    if (name !== (only ?? name)) continue;
    const found = await lab.store.find(name);
    const state = found && claim.startsWith(found.id) ? found : undefined;
    if (state && !(await isReady(lab, state, claim))) continue;
    await (await lab.sandbox()).sweep((owner) => lab.presence.isAlive(owner));

    await takeOver(async (folder) => {
      try {
        if (state) await salvage(lab, state, folder, isSound);
      } catch (error) {
        // Trying again could hold up the replication for good, and this is the only copy.
        const place = join(await lab.home.privateFolder('unsaved'), key);
        await rm(join(folder, KEY_COPY), { force: true });
        await rename(folder, place);
        const message = `An interrupted session's files could not be committed (${oneLine(explain(error))}). They are in ${place}.`;
        log.warn({ ...lab.store.whereabouts(name), err: error }, message);
        lab.bus.activity.notify(name, message);
      }
    });
  }
}

/** The interruption has to be in the log first, and only a secret's value can tell which files hold it. */
async function isReady(lab: Lab, state: Replication, claim: string): Promise<boolean> {
  const start = Number(claim.slice(state.id.length + 1));
  if (state.work?.hold?.start === start) return false;
  return !maySalvage(state, start) || (await secretsOf(lab, state)).missing.length === 0;
}

async function salvage(lab: Lab, state: Replication, folder: string, isSound: boolean) {
  const mark = await readFile(join(folder, MARK), 'utf8')
    .then((text) => Mark.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!mark || state.sessions.some(({ start }) => start === mark.start)) return;
  const { name } = state;
  const { start, role } = mark;
  const { blobs, liveTranscripts } = lab.bus;

  const transcript = await storeTranscript(blobs, folder);
  await lab.store.change(name, RUNNER, () => ({
    type: 'transcript.stored',
    data: { start, transcript },
  }));
  await liveTranscripts.discard({ name, start });
  if (!isSound) return;
  await rescueScratch(lab, { state, role, folder });
  if (!maySalvage(state, start)) return;

  // The settings may name another key by now, or none.
  const keyCopy = join(folder, KEY_COPY);
  const secrets = await secretsOf(lab, state, existsSync(keyCopy) ? keyCopy : undefined);
  const base = new Map([...(await getTree(blobs, mark.tree)), [LAYOUT.state, mark.stateFile]]);
  const found = await snapshotLeftBehind(
    secrets.guard(blobs),
    folder,
    base,
    mayWrite(role, secrets),
  );
  const { changes, ...kept } = unfinishedWork(state, base, found);
  await lab.store.change(name, RUNNER, (now) =>
    changes.size > 0 && maySalvage(now, start)
      ? { type: 'session.salvaged', data: { start, ...secrets.scrubData(kept) }, changes }
      : undefined,
  );
}
