import { once } from 'node:events';
import { explain, Refusal } from '@replab/contracts';
import { Home } from './home.ts';
import { Lab } from './lab.ts';
import { openLog } from './log.ts';
import type { Service } from './service.ts';
import { startService, type Hosting } from './start-service.ts';
import { untilStopped } from './until-stopped.ts';

/** Runs services until a signal stops them or the connection to the lab ends. */
export async function serve(
  services: readonly Service[],
  hosting: Hosting,
  started?: () => void,
): Promise<void> {
  await untilStopped(hosting.lab, async (signal) => {
    const stops = [];
    try {
      for (const service of services) stops.push(await startService(service, hosting));
      started?.();
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      for (const stop of stops.reverse()) await stop();
    }
  });
}

/** The whole of a service's own program. */
export async function runAlone(service: Service): Promise<void> {
  const log = openLog();
  let lab: Lab | undefined;
  try {
    const url = process.env['REPLAB_NATS_URL'];
    if (!url) {
      const remedy = `Set it, or join the embedded lab with \`replab service ${service.name}\`.`;
      throw new Refusal('bad-settings', 'REPLAB_NATS_URL is not set.', remedy);
    }
    lab = await Lab.open(new Home(process.env), process.env, { url, reconnect: true });
    await serve([service], { lab, log });
  } catch (error) {
    log.error({ service: service.name, err: error }, explain(error));
    process.exitCode = 1;
  } finally {
    await lab?.close();
  }
}
