import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { check, insist, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import type { Site } from './site.ts';

const TICKS_A_SECOND = 100;

/** The services' process, the keeper and nats-server. Pages that they share count in each. */
export async function idle(site: Site): Promise<Finding[]> {
  const { root, replab } = await oldLab(site, site.size(100));
  const seconds = site.size(60);
  await replab('up');
  await setTimeout(seconds * 250);
  const pids = readdirSync('/proc').filter((pid) => cwdOf(pid)?.startsWith(root));
  insist('Processes', pids.length, 3);
  const total = (file: string, read: (text: string) => number) =>
    pids.reduce((sum, pid) => sum + read(readFileSync(`/proc/${pid}/${file}`, 'utf8')), 0);
  const ticks = () =>
    total('stat', (text) => {
      const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
      return Number(fields[11]) + Number(fields[12]);
    });
  const megabytes = (kind: string) =>
    total(
      'smaps_rollup',
      (text) => (Number(new RegExp(`^${kind}: +(\\d+)`, 'm').exec(text)[1]) * 1024) / 1e6,
    );

  const before = ticks();
  await setTimeout(seconds * 1000);
  const percent = (100 * (ticks() - before)) / TICKS_A_SECOND / seconds;
  const figures = { resident: megabytes('Rss'), anonymous: megabytes('Anonymous') };
  await replab('down');
  const checks = [
    check('MB resident', figures.resident, 'under', 200),
    check('% of a core', percent, 'under', 1),
  ];
  return [{ work: 'An idle lab', unit: 'MB', figures, checks }];
}

function cwdOf(pid: string): string | undefined {
  try {
    return /^\d+$/.test(pid) ? readlinkSync(`/proc/${pid}/cwd`) : undefined;
  } catch {
    return undefined;
  }
}
