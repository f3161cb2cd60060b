import { Module } from '@nestjs/common';
import { Worker } from '@replab/host';
import { ServiceContext, WorkerController, type Service } from '@replab/host/nest';
import { auditWorker } from './auditor.ts';

@Module({
  controllers: [WorkerController],
  providers: [{ provide: Worker, inject: [ServiceContext], useFactory: auditWorker }],
})
class AuditorModule {}

export const service: Service = { name: 'auditor', module: AuditorModule };
