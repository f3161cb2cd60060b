import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAPER } from '../../support/agent.ts';
import { check, inTurns, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import type { Site } from './site.ts';

const PATIENCE_MS = 300_000;

/** From `replab up`, with no server running, to the start of a session that was waiting. */
export async function restart(site: Site): Promise<Finding[]> {
  writeFileSync(join(site.folder, 'paper.md'), PAPER);
  writeFileSync(join(site.folder, 'sleeper'), '#!/bin/sh\nsleep 600\n', { mode: 0o755 });
  let turn = 0;
  const among = (count: number) => async () => {
    const { replab } = await oldLab(site, count);
    const name = `waiting-${turn++}`;
    await replab(
      'init',
      '--paper',
      'paper.md',
      '--scope',
      'All',
      '--name',
      name,
      '--agent',
      'command:sleeper',
    );
    const start = Date.now();
    await replab('up');
    let started = '';
    while (!started) {
      if (Date.now() - start > PATIENCE_MS) throw new Error('The session did not start.');
      started = await replab('events', name, '--type', 'session.started', '--json');
    }
    await replab('cancel', name);
    await replab('down');
    return (Date.parse(JSON.parse(started).time) - start) / 1000;
  };
  const [many, few] = [site.size(10_000), site.size(100)];
  const [large, small] = [many, few].map((count) => `among ${count.toLocaleString('en-US')}`);
  const figures = await inTurns(5, { [large]: among(many), [small]: among(few) });
  const checks = [check('× the small lab', figures[large] / figures[small], 'at most', 2)];
  return [{ work: 'Restart to the first session', unit: 's', figures, checks }];
}
