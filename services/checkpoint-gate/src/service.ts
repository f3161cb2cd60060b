import { Controller, Inject, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { OnReplicationChanged, type Waker } from '@replab/eventlog/transport';
import { ServiceContext, type Service } from '@replab/host/nest';
import { Gate } from './gate.ts';

@Controller()
class GateController {
  constructor(@Inject(Gate) private readonly gate: Gate) {}

  @OnReplicationChanged()
  async changed(@Payload() name: string, @Ctx() waker: Waker): Promise<void> {
    const delayMs = await this.gate.attend(name);
    if (delayMs !== undefined) waker.after(delayMs);
  }
}

@Module({
  controllers: [GateController],
  providers: [
    {
      provide: Gate,
      inject: [ServiceContext],
      useFactory: ({ lab }: ServiceContext) => new Gate(lab),
    },
  ],
})
class GateModule {}

export const service: Service = { name: 'checkpoint-gate', module: GateModule };
