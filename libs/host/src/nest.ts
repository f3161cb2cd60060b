import 'reflect-metadata';
import { once } from 'node:events';
import { Module, type DynamicModule, type RpcExceptionFilter } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { explain, Refusal } from '@replab/contracts';
import type { Position } from '@replab/eventlog';
import { JetStreamTransport } from '@replab/eventlog/transport';
import { throwError } from 'rxjs';
import { Home } from './home.ts';
import { Lab } from './lab.ts';
import { openLog, type Log } from './log.ts';
import { ServiceContext, type Bookmark, type Service } from './service.ts';
import { untilStopped } from './until-stopped.ts';

export { WorkerController } from './worker-controller.ts';
export { openLog, type Log };
export { ServiceContext, type Bookmark, type Service };

export interface Hosting {
  readonly lab: Lab;
  readonly log: Log;
  readonly only?: string | undefined;
  /** Told of each failure to handle a replication, besides the log. The service tries again. */
  readonly onError?: (error: unknown) => void;
}

@Module({})
class ProcessModule {}

/** Nest would otherwise replace an error with "Internal server error" before the transport sees it. */
const PASS_ERRORS_ON: RpcExceptionFilter = { catch: (error: unknown) => throwError(() => error) };

/** Starts a service as a Nest application of its own, and gives the function that stops it. */
export async function startService(
  service: Service,
  { lab, log: processLog, only, onError }: Hosting,
): Promise<() => Promise<void>> {
  const log = processLog.child({ service: service.name });
  const offers = service.offers?.(lab) ?? [service.name];
  const bookmark = only === undefined ? service.bookmark?.(lab) : undefined;
  const strategy = new JetStreamTransport({
    log: lab.bus.log,
    only,
    start: await startingPosition(lab, only, bookmark),
    onProgress: bookmark && ((position) => bookmark.save(position)),
    onError: (error, replication) => {
      log.error({ replication, err: error }, explain(error));
      onError?.(error);
    },
  });
  const root: DynamicModule = {
    module: ProcessModule,
    global: true,
    imports: [service.module],
    providers: [{ provide: ServiceContext, useValue: new ServiceContext(lab, log, only) }],
    exports: [ServiceContext],
  };
  const options = { strategy, logger: false as const, abortOnError: false };
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest types its options with a class that it does not export.
  const app = await NestFactory.createMicroservice(root, options);
  app.useGlobalFilters(PASS_ERRORS_ON);
  // The lease comes first: work that is held by an instance with no lease counts as lost.
  await lab.presence.offer(...offers.map((what) => ({ what, only })));
  await app.listen();
  log.info({ only }, 'Started.');
  return () => app.close();
}

async function startingPosition(
  { bus }: Lab,
  only: string | undefined,
  bookmark: Bookmark | undefined,
): Promise<Position> {
  if (only !== undefined) return { sequence: await bus.log.lastSequence(), names: [only] };
  return bookmark?.load() ?? bus.liveStates.unfinished();
}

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
