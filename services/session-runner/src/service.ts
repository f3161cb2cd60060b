import { Inject, Module, type OnModuleDestroy } from '@nestjs/common';
import { explain } from '@replab/contracts';
import { Worker } from '@replab/host';
import { ServiceContext, WorkerController, type Service } from '@replab/host/nest';
import type { BenchDesk } from './bench/desk.ts';
import { runnerOffers } from './offer.ts';
import { sessionWorker } from './runner.ts';

const DESK = Symbol('desk');

/** A runner that serves one replication takes no benchmark. */
async function openDesk({ lab, log, only }: ServiceContext): Promise<BenchDesk | null> {
  if (only !== undefined) return null;
  const { BenchDesk } = await import('./bench/desk.ts');
  const onError = (error: unknown, bench?: string, event?: number) =>
    log.error({ bench, event, err: error }, explain(error));
  const desk = await BenchDesk.open({ lab, onError });
  lab.workload.follower(service.name, () => desk.backlog.asFollower('benchmarks'));
  return desk;
}

@Module({
  controllers: [WorkerController],
  providers: [
    { provide: Worker, inject: [ServiceContext], useFactory: sessionWorker },
    { provide: DESK, inject: [ServiceContext], useFactory: openDesk },
  ],
})
class RunnerModule implements OnModuleDestroy {
  constructor(@Inject(DESK) private readonly desk: BenchDesk | null) {}

  async onModuleDestroy(): Promise<void> {
    await this.desk?.close();
  }
}

export const service: Service = {
  name: 'session-runner',
  module: RunnerModule,
  offers: runnerOffers,
};
