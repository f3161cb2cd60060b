import { Module } from '@nestjs/common';
import { Worker } from '@replab/host';
import { ServiceContext, WorkerController, type Service } from '@replab/host/nest';
import { runnerOffers } from './offer.ts';
import { sessionWorker } from './runner.ts';

@Module({
  controllers: [WorkerController],
  providers: [{ provide: Worker, inject: [ServiceContext], useFactory: sessionWorker }],
})
class RunnerModule {}

export const service: Service = {
  name: 'session-runner',
  module: RunnerModule,
  offers: runnerOffers,
};
