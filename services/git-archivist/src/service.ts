import {
  Controller,
  Inject,
  Module,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { OnReplicationChanged, type Waker } from '@replab/eventlog/transport';
import { ServiceContext, type Service } from '@replab/host/nest';
import { Archivist } from './archivist.ts';
import { archivistBookmark } from './bookmark.ts';
import { archivistOffer } from './offer.ts';

@Controller()
class ArchivistController implements OnModuleInit, OnModuleDestroy {
  constructor(@Inject(Archivist) private readonly archivist: Archivist) {}

  @OnReplicationChanged()
  async changed(@Payload() name: string, @Ctx() waker: Waker): Promise<void> {
    const delayMs = await this.archivist.attend(name, waker.now);
    if (delayMs !== undefined) waker.after(delayMs);
  }

  onModuleInit(): Promise<void> {
    return this.archivist.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.archivist.stop();
  }
}

@Module({
  controllers: [ArchivistController],
  providers: [
    {
      provide: Archivist,
      inject: [ServiceContext],
      useFactory: (context: ServiceContext) => new Archivist(context),
    },
  ],
})
class ArchivistModule {}

export const service: Service = {
  name: 'git-archivist',
  module: ArchivistModule,
  offers: ({ home }) => [archivistOffer(home)],
  bookmark: archivistBookmark,
};
