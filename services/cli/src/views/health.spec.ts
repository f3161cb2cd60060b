import { parseSettings } from '@replab/contracts';
import { expect, it } from 'vitest';
import { Output } from '../terminal.ts';
import { healthJson, healthView } from './health.ts';

const ALL = ['checkpoint-gate', 'session-runner', 'auditor', 'git-archivist', 'state-projector'];

/** A process that offers every service, and reports on one. */
const lease = (said = {}, of = {}) => ({
  instance: 'ffffffffffff-1-1',
  offers: ALL.map((what) => ({ what })),
  health: {
    ...{ host: 'node', started: '', labels: [], draining: false, ...of },
    services: [{ service: 'session-runner', lag: 0, set_aside: [], set_aside_count: 0, ...said }],
  },
});

function shown(leases, settings = {}) {
  const report = healthJson(leases, 9, { ...parseSettings(), ...settings });
  return [report.healthy, healthView(new Output({}, {}), report, false).join('\n')];
}

it('is unwell while work waits for a label that no host at work has', () => {
  const lacking = lease({ unmet: [{ name: 'study', needs: ['gpu'] }] });
  const words = 'study waits for a host that runs session-runner and has gpu.';
  expect(shown([lacking])).toEqual([false, expect.stringContaining(words)]);
  expect(shown([lacking, lease({}, { labels: ['gpu'], draining: true })])[0]).toBe(false);
  expect(shown([lacking, lease({}, { labels: ['gpu'] })])[0]).toBe(true);
});

it("shows each follower's lag, and is unwell only when one fails", () => {
  const following = (problem) =>
    shown([lease({ followers: [{ name: 'catalog', lag: 7, problem }] })]);
  expect(following(null)).toEqual([true, expect.stringMatching(/\n {2}catalog +7/)]);
  expect(following('No room.')).toEqual([false, expect.stringContaining('catalog: No room.')]);
});

it('misses the notifier once a webhook is set', () => {
  const [healthy, text] = shown([lease()], { webhooks: [{ name: 'team' }] });
  expect([healthy, text]).toEqual([false, expect.stringContaining('No process runs notifier')]);
});
