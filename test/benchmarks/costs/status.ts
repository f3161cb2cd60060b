import { check, insist, inTurns, run, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import { REPLAB, type Site } from './site.ts';

export async function status(site: Site): Promise<Finding[]> {
  const { replab, names, env } = await oldLab(site, site.size(10_000));
  await replab('up');
  let turn = 0;
  // A shell takes the time. This process is large, and its own forks would add the same to both sides.
  const timed = async (...words: string[]) => {
    const script = 'TIMEFORMAT=%3R; time "$@"';
    const { stdout, stderr } = await run(
      'bash',
      ['-c', script, 'bash', process.execPath, ...words],
      { env },
    );
    return { stdout, milliseconds: 1000 * Number(stderr) };
  };
  const statusWith =
    (...flags: string[]) =>
    async () => {
      // Another replication each time, so that neither the lab nor the server has any of it at hand.
      const name = names[(turn++ * 463) % names.length];
      const { stdout, milliseconds } = await timed(REPLAB, 'status', ...flags, name);
      insist('The first line', stdout.split('\n')[0], `${name}  completed`);
      return milliseconds;
    };
  const figures = await inTurns(21, {
    replab: statusWith(),
    'in its own process': statusWith('--'),
    'node -e 0': async () => (await timed('-e', '0')).milliseconds,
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
