import { addComment } from '@replab/host';
import { direct } from '../../support/director.ts';
import type { Site } from './site.ts';

const FILES = 50;
const made = new Map<number, ReturnType<typeof make>>();

/** A lab whose one replication has that many commits, each of which rewrites one of 50 files of 1 kB. */
export function longHistory(site: Site, commits: number) {
  if (!made.has(commits)) made.set(commits, make(site, commits));
  return made.get(commits);
}

async function make(site: Site, commits: number) {
  const home = site.home();
  await home.open(async (lab) => {
    const { human, state } = await direct(lab, 'long');
    for (let done = 1; done < commits; done++) {
      const text = Array.from(
        { length: 40 },
        (_, line) => `Remark ${done}, line ${line}: well.\n`,
      ).join('');
      const decision = await addComment(
        lab,
        await state(),
        `comments/${done % FILES}.md`,
        Buffer.from(text),
      );
      await lab.store.change('long', human, () => decision);
    }
  });
  return home;
}
