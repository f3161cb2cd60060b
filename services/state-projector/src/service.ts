import { Controller, Inject, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { OnReplicationChanged } from '@replab/eventlog/transport';
import { ServiceContext, type Service } from '@replab/host/nest';
import { projectState } from './project-state.ts';

@Controller()
class ProjectorController {
  constructor(@Inject(ServiceContext) private readonly context: ServiceContext) {}

  @OnReplicationChanged()
  changed(@Payload() name: string): Promise<void> {
    return projectState(this.context.lab, name);
  }
}

@Module({ controllers: [ProjectorController] })
class ProjectorModule {}

export const service: Service = {
  name: 'state-projector',
  module: ProjectorModule,
  bookmark: ({ bus }) => ({
    load: () => bus.liveStates.unfinished(),
    save: (position) => bus.liveStates.savePosition(position),
  }),
};
