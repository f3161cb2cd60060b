import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fastImportStream } from '../../../services/git-archivist/dist/fast-import.js';
import { longHistory } from './long-history.ts';
import { check, insist, inTurns, run, secondsOf, type Finding } from './measure.ts';
import type { Site } from './site.ts';

/** The whole of `replab rebuild`, against git alone on a file of the very same commands. */
export async function repository(site: Site): Promise<Finding[]> {
  const count = site.size(5000);
  const { root, open, replab } = await longHistory(site, count);
  const file = join(site.folder, 'commands');
  await open(async ({ bus, store }) => {
    const { commits } = await store.load('long');
    insist('Commits', commits.length, count);
    const pieces = [];
    for await (const piece of fastImportStream(bus.blobs, commits, undefined))
      pieces.push(Buffer.from(piece));
    writeFileSync(file, Buffer.concat(pieces));
  });

  const heads = new Set();
  const figures = await inTurns(5, {
    replab() {
      rmSync(join(root, 'projects'), { recursive: true, force: true });
      return secondsOf(async () =>
        heads.add(JSON.parse(await replab('rebuild', 'long', '--json'))[0].head),
      );
    },
    async 'git fast-import'() {
      const options = { cwd: mkdtempSync(join(site.folder, 'git-')), env: site.env };
      const shell = async (script) =>
        (await run('sh', ['-c', script, file], options)).stdout.trim();
      await shell('git init');
      const seconds = await secondsOf(() => shell('git fast-import --quiet < "$0"'));
      heads.add(await shell('git rev-parse refs/replab/log'));
      return seconds;
    },
  });
  insist('Different heads', heads.size, 1);
  const checks = [check('× git', figures.replab / figures['git fast-import'], 'at most', 3)];
  return [
    { work: `Rebuilding ${count.toLocaleString('en-US')} commits`, unit: 's', figures, checks },
  ];
}
