import { expect, it } from 'vitest';
import { direct } from '../../../../test/support/director.ts';
import * as facts from '../../../../test/support/facts.ts';
import { openLab } from '../../../../test/support/open-lab.ts';
import { metricsOf } from './metrics.ts';

const linesOf = async (metrics) => (await metrics.metrics()).split('\n');

it('counts the sessions, tokens, cost and jobs that this process records', async () => {
  const { lab } = await openLab();
  const study = await direct(lab, 'study');
  await study.until('execute');
  const metrics = metricsOf(lab);

  const { hold } = await study.start();
  const usage = { input_tokens: 30, output_tokens: 4, cache_read_tokens: 100, cost_usd: 0.25 };
  await study.add(() => facts.metered(hold.start, usage));
  await study.add(() => facts.metered(hold.start, usage));
  await study.session('wait');
  await study.add(facts.started);
  await study.add((now) => facts.jobFinished(now, { gpu_hours: 1.5 }));
  await study.start();
  await study.add((now) => facts.interrupted(now, 'stopped'));

  const counted = /^replab_(sessions|tokens|cost_usd|jobs|gpu_hours)_total/;
  expect((await linesOf(metrics)).filter((line) => counted.test(line))).toEqual([
    'replab_sessions_total{role="ra",outcome="wait"} 1',
    'replab_sessions_total{role="ra",outcome="interrupted"} 1',
    'replab_tokens_total{model="any",kind="input"} 60',
    'replab_tokens_total{model="any",kind="output"} 8',
    'replab_tokens_total{model="any",kind="cache_write"} 0',
    'replab_tokens_total{model="any",kind="cache_read"} 200',
    'replab_cost_usd_total{model="any"} 0.5',
    'replab_jobs_total{state="COMPLETED"} 1',
    'replab_gpu_hours_total 1.5',
  ]);
});

it("gives a service's lag and troubles while it runs, and nothing once it has stopped", async () => {
  const { lab } = await openLab();
  const metrics = metricsOf(lab);
  const ofNotifier = async () =>
    (await linesOf(metrics)).filter((line) => line.includes('service="notifier"'));
  const stop = lab.workload.report('notifier', () => ({ lag: 7, set_aside_count: 2 }));
  lab.workload.follower('notifier', () => ({ name: 'webhook a', lag: 3, problem: 'It is down.' }));
  expect(await ofNotifier()).toEqual([
    'replab_consumer_lag{service="notifier"} 7',
    'replab_set_aside{service="notifier"} 2',
    'replab_follower_lag{service="notifier",follower="webhook a"} 3',
    'replab_follower_failing{service="notifier",follower="webhook a"} 1',
  ]);
  stop();
  expect(await ofNotifier()).toEqual([]);
});
