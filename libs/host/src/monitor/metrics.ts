import { EVENT_TYPE_PREFIX, type Follower, type ServiceHealth } from '@replab/contracts';
import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import type { Lab } from '../lab.ts';

const GAUGES: Record<string, [help: string, read: (health: ServiceHealth) => number | undefined]> =
  {
    replab_consumer_lag: ['Events that the service has yet to look at.', ({ lag }) => lag],
    replab_set_aside: [
      'Replications that the service keeps failing at.',
      (one) => one.set_aside_count,
    ],
    replab_work_capacity: [
      'Sessions, jobs or verifications that it can run at once.',
      ({ work }) => work?.capacity,
    ],
    replab_work_running: ['Those that it runs.', ({ work }) => work?.running.length],
    replab_work_waiting: ['Those that wait for a place in it.', ({ work }) => work?.waiting],
  };

const FOLLOWER_GAUGES: Record<string, [help: string, read: (follower: Follower) => number]> = {
  replab_follower_lag: ['Events that the follower has yet to get past.', ({ lag }) => lag],
  replab_follower_failing: ['Whether it keeps failing.', ({ problem }) => Number(problem !== null)],
};

/** Counters count the events that this process appends. Each event has one author, so processes add up. */
export function metricsOf(lab: Lab): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  for (const [name, [help, read]] of Object.entries(GAUGES)) {
    new Gauge({
      ...{ name, help, registers, labelNames: ['service'] },
      collect() {
        this.reset();
        for (const health of lab.workload.health.services) {
          const value = read(health);
          if (value !== undefined) this.set({ service: health.service }, value);
        }
      },
    });
  }
  for (const [name, [help, read]] of Object.entries(FOLLOWER_GAUGES)) {
    new Gauge({
      ...{ name, help, registers, labelNames: ['service', 'follower'] },
      collect() {
        this.reset();
        for (const { service, followers = [] } of lab.workload.health.services) {
          for (const one of followers) this.set({ service, follower: one.name }, read(one));
        }
      },
    });
  }

  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `replab_${name}_total`, help, labelNames, registers });
  const events = counter('events', 'Events appended to replications.', 'type');
  const sessions = counter(
    'sessions',
    'Sessions that ended or were interrupted.',
    'role',
    'outcome',
  );
  const tokens = counter('tokens', "Tokens that replications' sessions used.", 'model', 'kind');
  const cost = counter('cost_usd', 'What they were charged, in US dollars.', 'model');
  const jobs = counter('jobs', 'Jobs that ended.', 'state');
  const gpuHours = counter('gpu_hours', 'What those jobs used.');
  lab.store.listeners.add(({ type, data }, before) => {
    events.inc({ type: EVENT_TYPE_PREFIX + type });
    const role = before?.work?.kind === 'session' ? before.work.role : '';
    if (type === 'session.finished') sessions.inc({ role, outcome: data.outcome });
    if (type === 'session.interrupted') sessions.inc({ role, outcome: 'interrupted' });
    if (type === 'session.metered') {
      const { usage } = data;
      for (const kind of ['input', 'output', 'cache_write', 'cache_read'] as const) {
        tokens.inc({ model: usage.model, kind }, usage[`${kind}_tokens`]);
      }
      cost.inc({ model: usage.model }, usage.cost_usd);
    }
    if (type === 'job.finished') {
      jobs.inc({ state: data.state });
      gpuHours.inc(data.gpu_hours);
    }
  });
  return registry;
}
