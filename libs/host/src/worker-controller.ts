import { Controller, Inject, type OnModuleDestroy } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { OnReplicationChanged, type Waker } from '@replab/eventlog/transport';
import { Worker } from './worker.ts';

/** The Nest edge of a service whose module provides a `Worker`. */
@Controller()
export class WorkerController implements OnModuleDestroy {
  constructor(@Inject(Worker) private readonly worker: Worker) {}

  @OnReplicationChanged()
  changed(@Payload() name: string, @Ctx() waker: Waker): Promise<void> {
    return this.worker.attend(name, waker.now);
  }

  onModuleDestroy(): Promise<void> {
    return this.worker.stop();
  }
}
