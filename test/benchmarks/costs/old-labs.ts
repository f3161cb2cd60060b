import { archivistBookmark } from '../../../services/git-archivist/dist/bookmark.js';
import { projectState } from '@replab/state-projector';
import pMap from 'p-map';
import { populate } from '../populate.ts';
import type { Site } from './site.ts';

/** With the events that every replication has, this makes about 100. */
const REQUESTS_PER_SESSION = 12;

const made = new Map<number, ReturnType<typeof make>>();

/** A lab with that many finished replications, which its services have seen. Their folders are not made. */
export function oldLab(site: Site, count: number) {
  if (!made.has(count)) made.set(count, make(site, count));
  return made.get(count);
}

async function make(site: Site, count: number) {
  console.error(`Filling a lab with ${count} replications.`);
  const home = site.home();
  const names = await home.open(async (lab) => {
    const { log, liveStates } = lab.bus;
    const options = { finished: true, requestsPerSession: REQUESTS_PER_SESSION, publicShare: 0 };
    const added = await populate(lab, count, options);
    const project = async (name) => {
      await liveStates.markUnfinished(name, true);
      await projectState(lab, name);
    };
    await pMap(added, project, { concurrency: 16 });
    const position = { sequence: await log.lastSequence(), names: [] };
    await liveStates.savePosition(position);
    await liveStates.saveOpenAudits(position);
    await archivistBookmark(lab).save(position);
    return added;
  });
  return { ...home, names };
}
