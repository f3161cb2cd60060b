import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { explain, plural, Refusal, type ReplicationEvent } from '@replab/contracts';
import type { Replication } from '@replab/replication';
import { Home } from './home.ts';
import { Lab } from './lab.ts';
import { openLog, type Log } from './log.ts';
import { remoteOf } from './remote.ts';
import type { Service } from './service.ts';
import { startService, type Hosting } from './start-service.ts';
import { untilStopped } from './until-stopped.ts';

export interface Serving {
  readonly started?: () => void;
  /** Whether to serve health and metrics at REPLAB_HEALTH_ADDRESS, if that is set. */
  readonly isMonitored?: boolean;
  /** Whether SIGTERM lets the work in hand finish. Else it is handed back at once, as at SIGINT. */
  readonly drains?: boolean;
}

/** Runs services until a signal stops them or the connection to the lab ends. */
export async function serve(
  services: readonly Service[],
  hosting: Hosting,
  { started, isMonitored, drains }: Serving = {},
): Promise<void> {
  const { lab } = hosting;
  const names = services.map(({ name }) => name).join();
  const log = hosting.log.child({ service: names });
  const address = isMonitored && lab.env['REPLAB_HEALTH_ADDRESS']?.trim();
  await untilStopped(lab, async (signal) => {
    const stops: (() => unknown)[] = [logEvents(hosting, names)];
    try {
      if (address)
        stops.push(await (await import('./monitor/monitor.ts')).startMonitor(lab, log, address));
      for (const service of services) stops.push(await startService(service, hosting));
      started?.();
      if (!signal.aborted) await once(signal, 'abort');
      if (drains && signal.reason === 'SIGTERM') await drain(lab, log);
    } finally {
      for (const stop of stops.reverse()) await stop();
    }
  });
}

/** Logs what this process adds to replications, until the function that it gives is called. */
function logEvents({ lab, log }: Hosting, services: string): () => void {
  const tell = ({ type, number, actor }: ReplicationEvent, before: Replication | undefined) => {
    // There is one for each request to a model.
    if (type === 'session.metered') return;
    const service = /^service:(.+)/.exec(actor)?.[1] ?? services;
    log.info({ service, replication: before?.name, event: number, type }, `Recorded ${type}.`);
  };
  lab.store.listeners.add(tell);
  return () => lab.store.listeners.delete(tell);
}

/** Takes no new work, and waits for what is under way: until the time is up, or another signal comes. */
async function drain(lab: Lab, log: Log): Promise<void> {
  const { workload, presence, settings } = lab;
  const minutes = settings.sessions.drain_minutes;
  workload.isDraining = true;
  if (!workload.isBusy) return;
  await untilStopped(lab, async (signal) => {
    log.info(
      `Draining, for ${plural(minutes, 'minute')} at most. Another signal hands the work back now.`,
    );
    // The next renewal makes up for one that fails.
    presence.renew().catch(() => undefined);
    const timeUp = setTimeout(minutes * 60_000, undefined, { signal, ref: false }).catch(
      () => undefined,
    );
    await Promise.race([workload.whenIdle(), timeUp]);
  });
}

/** The whole of a service's own program. */
export async function runAlone(service: Service): Promise<void> {
  const log = openLog();
  let lab: Lab | undefined;
  try {
    const remote = remoteOf(process.env);
    if (!remote) {
      const remedy = `Set it, or join the embedded lab with \`replab service ${service.name}\`.`;
      throw new Refusal('bad-settings', 'REPLAB_NATS_URL is not set.', remedy);
    }
    lab = await Lab.open(new Home(process.env), process.env, { ...remote, reconnect: true });
    await serve([service], { lab, log }, { isMonitored: true, drains: true });
  } catch (error) {
    log.error({ service: service.name, err: error }, explain(error));
    process.exitCode = 1;
  } finally {
    await lab?.close();
  }
}
