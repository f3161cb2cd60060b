import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAPER } from '../../support/agent.ts';
import { longHistory } from './long-history.ts';
import { check, median, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import type { Site } from './site.ts';

/** Ten, and a fifth for noise. Growth as the square would give 100. */
const LINEAR = 12;

/** Each at a usual size and at ten times that. The command is one that has to go through all of it. */
export async function growth(site: Site): Promise<Finding[]> {
  async function list(count: number) {
    const { root, cost } = await oldLab(site, count);
    // With the rows of the last time, it would fold nothing.
    rmSync(join(root, 'lab', 'list.json'), { force: true });
    return cost('list', '--json');
  }

  async function rebuild(count: number) {
    const { root, cost } = await longHistory(site, count);
    rmSync(join(root, 'projects'), { recursive: true, force: true });
    return cost('rebuild', 'long');
  }

  function init(count: number) {
    const [paper, data] = [join(site.folder, 'paper.md'), mkdtempSync(join(site.folder, 'data-'))];
    writeFileSync(paper, PAPER);
    for (let file = 0; file < count; file++) {
      mkdirSync(join(data, String(file % 100)), { recursive: true });
      writeFileSync(join(data, String(file % 100), `${file}.csv`), `${file},0.5\n`.repeat(100));
    }
    return site.home().cost('init', '--paper', paper, '--scope', 'All', '--data', data);
  }

  return [
    await tenfold('replab list', 'projects', site.size(10_000), list),
    await tenfold('replab rebuild', 'events', site.size(5000), rebuild),
    await tenfold('replab init', 'files', site.size(20_000), init),
  ];
}

/** What a command costs with next to no work is taken off, or that would hide the growth. */
async function tenfold(command: string, things: string, full: number, costAt): Promise<Finding> {
  const sizes = [full, Math.ceil(full / 10), 2];
  const samples = sizes.map(() => []);
  for (let round = 0; round < 3; round++) {
    for (const [index, size] of sizes.entries()) samples[index].push(await costAt(size));
  }
  const [seconds, megabytes] = ['seconds', 'megabytes'].map((kind) =>
    samples.map((costs) => median(costs.map((cost) => cost[kind]))),
  );
  const named = (size: number, index: number) => [
    `${size.toLocaleString('en-US')} (${megabytes[index].toFixed(0)} MiB)`,
    seconds[index],
  ];
  const growthOf = ([large, usual, least]: number[]) =>
    (large - least) / Math.max(usual - least, 0);
  return {
    work: `${command} at ten times the ${things}`,
    unit: 's',
    figures: Object.fromEntries(sizes.map(named)),
    checks: [
      check('× the added time', growthOf(seconds), 'at most', LINEAR),
      check('× the added memory', growthOf(megabytes), 'at most', LINEAR),
    ],
  };
}
