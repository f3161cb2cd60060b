import { check, inTurns, run, secondsOf, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import type { Site } from './site.ts';

export async function status(site: Site): Promise<Finding[]> {
  const { replab, names, env } = await oldLab(site, site.size(10_000));
  await replab('up');
  let turn = 0;
  const milliseconds = async (work) => 1000 * (await secondsOf(work));
  const figures = await inTurns(21, {
    // Another replication each time, so that the server has none of it at hand.
    replab: () => milliseconds(() => replab('status', names[(turn++ * 463) % names.length])),
    'node -e 0': () => milliseconds(() => run(process.execPath, ['-e', '0'], { env })),
  }).finally(() => replab('down'));
  const checks = [check('× node', figures.replab / figures['node -e 0'], 'at most', 5)];
  return [
    {
      work: `replab status among ${names.length.toLocaleString('en-US')}`,
      unit: 'ms',
      figures,
      checks,
    },
  ];
}
