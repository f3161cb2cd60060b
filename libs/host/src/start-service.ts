import 'reflect-metadata';
import { Module, type DynamicModule, type RpcExceptionFilter } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { explain, type ServiceHealth } from '@replab/contracts';
import type { Position } from '@replab/eventlog';
import { JetStreamTransport } from '@replab/eventlog/transport';
import { throwError } from 'rxjs';
import type { Lab } from './lab.ts';
import type { Log } from './log.ts';
import { ServiceContext, type Bookmark, type Service } from './service.ts';

export interface Hosting {
  readonly lab: Lab;
  readonly log: Log;
  readonly only?: string | undefined;
  /** Told of each failure to handle a replication, besides the log. The service tries again. */
  readonly onError?: (error: unknown) => void;
}

@Module({})
class ProcessModule {}

const QUIETLY = { logger: false, abortOnError: false } as const;

/** Nest would otherwise replace an error with "Internal server error" before the transport sees it. */
const PASS_ERRORS_ON: RpcExceptionFilter = { catch: (error: unknown) => throwError(() => error) };

/** Starts a service as a Nest application of its own, and gives the function that stops it. */
export async function startService(
  service: Service,
  { lab, log: processLog, only, onError }: Hosting,
): Promise<() => Promise<void>> {
  const log = processLog.child({ service: service.name });
  const offers = service.offers?.(lab) ?? [service.name];
  const root: DynamicModule = {
    module: ProcessModule,
    global: true,
    imports: [service.module],
    providers: [{ provide: ServiceContext, useValue: new ServiceContext(lab, log, only) }],
    exports: [ServiceContext],
  };
  const announce = async (standing: () => Partial<ServiceHealth>, close: () => Promise<void>) => {
    const unreport = lab.workload.report(service.name, () => ({ only, ...standing() }));
    await lab.presence.offer(...offers.map((what) => ({ what, only })));
    return () => close().finally(unreport);
  };
  if (service.isPassive) {
    // oxlint-disable-next-line typescript/no-unsafe-class-instance-assignment -- As below.
    const context = await NestFactory.createApplicationContext(root, QUIETLY);
    return announce(
      () => ({}),
      () => context.close(),
    );
  }
  const bookmark = only === undefined ? service.bookmark?.(lab) : undefined;
  const strategy = new JetStreamTransport({
    log: lab.bus.log,
    only,
    start: await startingPosition(lab, only, bookmark),
    onProgress: bookmark && ((position) => bookmark.save(position)),
    passesOver: (name) => lab.store.isHalfCopied(name),
    onError: (error, at) => {
      log.error({ replication: at?.name, event: at?.event, err: error }, explain(error));
      onError?.(error);
    },
  });
  const options = { strategy, ...QUIETLY };
  // oxlint-disable-next-line typescript/no-unsafe-class-instance-assignment -- Nest types its options with a class that it does not export.
  const app = await NestFactory.createMicroservice(root, options);
  app.useGlobalFilters(PASS_ERRORS_ON);
  // The lease comes first: work that is held by an instance with no lease counts as lost.
  const stop = await announce(
    () => strategy.backlog.standing,
    () => app.close(),
  );
  await app.listen();
  log.info({ only }, 'Started.');
  return stop;
}

async function startingPosition(
  { bus }: Lab,
  only: string | undefined,
  bookmark: Bookmark | undefined,
): Promise<Position> {
  if (only !== undefined) return { sequence: await bus.log.lastSequence(), names: [only] };
  return bookmark?.load() ?? bus.liveStates.unfinished();
}
