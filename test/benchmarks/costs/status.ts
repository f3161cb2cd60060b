import { check, inTurns, run, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import { REPLAB, type Site } from './site.ts';

export async function status(site: Site): Promise<Finding[]> {
  const { replab, names, env } = await oldLab(site, site.size(10_000));
  await replab('up');
  let turn = 0;
  // A shell takes the time. This process is large, and its own forks would add the same to both sides.
  const milliseconds = async (...words: string[]) => {
    const script = 'TIMEFORMAT=%3R; time "$@" > /dev/null';
    const { stderr } = await run('bash', ['-c', script, 'bash', process.execPath, ...words], {
      env,
    });
    return 1000 * Number(stderr);
  };
  // Another replication each time, so that neither the lab nor the server has any of it at hand.
  const next = () => names[(turn++ * 463) % names.length];
  const figures = await inTurns(21, {
    replab: () => milliseconds(REPLAB, 'status', next()),
    'in its own process': () => milliseconds(REPLAB, 'status', '--', next()),
    'node -e 0': () => milliseconds('-e', '0'),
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
