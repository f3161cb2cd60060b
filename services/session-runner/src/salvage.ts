import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Digest, isRefusal, LAYOUT, Role, type Tree } from '@replab/contracts';
import { secretsOf, type Assignment, type Lab } from '@replab/host';
import { maySalvage, type Replication } from '@replab/replication';
import { getTree, writeAtomically } from '@replab/workspace';
import { z } from 'zod';
import { RUNNER } from './author.ts';
import { snapshotLeftBehind } from './files/workspace.ts';
import { mayWrite } from './harvest.ts';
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
 * Ends what dead runners left running, and saves their transcripts and files. With no `only`, that
 * is for every replication.
 */
export async function salvageSessions(lab: Lab, only?: string): Promise<void> {
  for (const { key, isSound, takeOver } of await lab.leftFolders('sessions')) {
    const [name = '', claim = ''] = key.split('.');
    if (name !== (only ?? name)) continue;
    const state = await lab.store.find(name);
    // Until the gate has recorded the loss, there is nothing to add to.
    if (state && claim === `${state.id}-${state.work?.hold?.start}`) continue;
    await (await lab.sandbox()).sweep((owner) => lab.presence.isAlive(owner));
    await takeOver(async (folder) => {
      if (state && claim.startsWith(state.id)) await salvage(lab, state, folder, isSound);
    });
  }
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
  if (!isSound || !maySalvage(state, start)) return;

  const secrets = await secretsOf(lab, state);
  // Without a secret's value, a file that holds it could not be told in all its spellings.
  if (role === 'ra' && secrets.missing.length > 0) return;
  const base = new Map([...(await getTree(blobs, mark.tree)), [LAYOUT.state, mark.stateFile]]);
  const accept = mayWrite(role, secrets);
  const found = await snapshotLeftBehind(secrets.guard(blobs), folder, base, accept).catch(
    (error: unknown) => {
      if (!isRefusal(error, 'too-large')) throw error;
    },
  );
  if (!found) return;
  const { changes, ...kept } = unfinishedWork(state, base, found);
  await lab.store.change(name, RUNNER, (now) =>
    changes.size > 0 && maySalvage(now, start)
      ? { type: 'session.salvaged', data: { start, ...secrets.scrubData(kept) }, changes }
      : undefined,
  );
}
