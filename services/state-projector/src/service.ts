import {
  Controller,
  Inject,
  Module,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { OnReplicationChanged } from '@replab/eventlog/transport';
import { ServiceContext, type Service } from '@replab/host/nest';
import { Post } from './catalog/post.ts';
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
class ProjectorModule implements OnModuleInit, OnModuleDestroy {
  private post: Post | undefined;

  constructor(@Inject(ServiceContext) private readonly context: ServiceContext) {}

  async onModuleInit(): Promise<void> {
    const { lab, log, only } = this.context;
    if (only !== undefined) return;
    this.post = await Post.take(lab, log, 'service');
    lab.workload.follower(service.name, () => this.post?.standing);
  }

  async onModuleDestroy(): Promise<void> {
    await this.post?.leave();
  }
}

export const service: Service = {
  name: 'state-projector',
  module: ProjectorModule,
  bookmark: ({ bus }) => ({
    load: () => bus.liveStates.unfinished(),
    save: (position) => bus.liveStates.savePosition(position),
  }),
};
