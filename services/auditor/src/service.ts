import { Inject, Module, type OnModuleDestroy } from '@nestjs/common';
import { explain } from '@replab/contracts';
import { Worker } from '@replab/host';
import { ServiceContext, WorkerController, type Service } from '@replab/host/nest';
import type { AuditDesk } from './audit/desk.ts';
import { auditWorker } from './auditor.ts';

const DESK = Symbol('desk');

/** An auditor that serves one replication takes no papers. */
async function openDesk({ lab, log, only }: ServiceContext): Promise<AuditDesk | null> {
  if (only !== undefined) return null;
  const { AuditDesk } = await import('./audit/desk.ts');
  const onError = (error: unknown, audit?: string, event?: number) =>
    log.error({ audit, event, err: error }, explain(error));
  const desk = await AuditDesk.open({ lab, onError });
  lab.workload.follower(service.name, () => desk.backlog.asFollower('audits'));
  return desk;
}

@Module({
  controllers: [WorkerController],
  providers: [
    { provide: Worker, inject: [ServiceContext], useFactory: auditWorker },
    { provide: DESK, inject: [ServiceContext], useFactory: openDesk },
  ],
})
class AuditorModule implements OnModuleDestroy {
  constructor(@Inject(DESK) private readonly desk: AuditDesk | null) {}

  async onModuleDestroy(): Promise<void> {
    await this.desk?.close();
  }
}

export const service: Service = { name: 'auditor', module: AuditorModule };
