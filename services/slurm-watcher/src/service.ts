import { Controller, Inject, Module, type OnModuleDestroy } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { OnReplicationChanged } from '@replab/eventlog/transport';
import { SLURM_WATCHER } from '@replab/host';
import { ServiceContext, type Service } from '@replab/host/nest';
import { Watcher } from './watcher.ts';

@Controller()
class WatcherController implements OnModuleDestroy {
  constructor(@Inject(Watcher) private readonly watcher: Watcher) {}

  @OnReplicationChanged()
  changed(@Payload() name: string): Promise<void> {
    return this.watcher.attend(name);
  }

  onModuleDestroy(): Promise<void> {
    return this.watcher.stop();
  }
}

async function startWatcher({ lab, log }: ServiceContext): Promise<Watcher> {
  const watcher = new Watcher(lab, log);
  await watcher.start();
  return watcher;
}

@Module({
  controllers: [WatcherController],
  providers: [{ provide: Watcher, inject: [ServiceContext], useFactory: startWatcher }],
})
class WatcherModule {}

export const service: Service = {
  name: SLURM_WATCHER,
  module: WatcherModule,
  offers: ({ settings }) => (settings.slurm ? [SLURM_WATCHER] : []),
};
