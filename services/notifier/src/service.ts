import { setTimeout } from 'node:timers/promises';
import { Inject, Module, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { explain, Refusal, type Follower, type Webhook } from '@replab/contracts';
import { LEASE_RENEWAL_MS } from '@replab/eventlog';
import { ServiceContext, type Service } from '@replab/host/nest';
import { Courier } from './courier.ts';
import { endpointOf, NOTIFIER, webhookOffer } from './endpoint.ts';
import { asFollower } from './follower.ts';

const RESTART_MS = 5_000;

/** A webhook has one place in the log, so even a notifier that is hosted for one replication sends for all. */
@Module({})
class NotifierModule implements OnModuleInit, OnModuleDestroy {
  private readonly stopper = new AbortController();
  private running: Promise<void>[] = [];

  constructor(@Inject(ServiceContext) private readonly context: ServiceContext) {}

  async onModuleInit(): Promise<void> {
    const { bus, settings } = this.context.lab;
    for (const { name } of settings.webhooks) {
      // Its courier meets the same failure, and logs it.
      await bus.durables.ensure({ role: 'webhook', name }, 'now').catch(() => undefined);
    }
    this.running = settings.webhooks.map((webhook) => this.keepSending(webhook));
    // Nothing waits for these, since a look at a server that is gone takes long to fail.
    for (const webhook of settings.webhooks) void this.keepReporting(webhook);
    this.context.log.info({ webhooks: settings.webhooks.map(({ name }) => name) }, 'Started.');
  }

  async onModuleDestroy(): Promise<void> {
    this.stopper.abort();
    await Promise.all(this.running);
  }

  private async keepReporting(webhook: Webhook): Promise<void> {
    const { lab } = this.context;
    const { signal } = this.stopper;
    let known: Follower | undefined;
    lab.workload.follower(NOTIFIER, () => known);
    do {
      known = await asFollower(lab, webhook).catch(() => known);
    } while (await setTimeout(LEASE_RENEWAL_MS, true, { signal }).catch(() => false));
    known = undefined;
  }

  private async keepSending(webhook: Webhook): Promise<void> {
    const { lab } = this.context;
    const log = this.context.log.child({ webhook: webhook.name });
    const endpoint = endpointOf(webhook, lab.env);
    if (endpoint instanceof Refusal) {
      log.error(`${explain(endpoint)} Its events wait.`);
      return;
    }
    const courier = new Courier(lab, webhook, endpoint, (message, { history, envelope }) =>
      log.warn(
        {
          [history.kind === 'replication' ? 'replication' : 'history']: history.name,
          project: history.name,
          event: envelope?.number,
        },
        message,
      ),
    );
    const { signal } = this.stopper;
    do {
      await courier.run({ signal }).catch((error: unknown) => log.error(explain(error)));
    } while (await setTimeout(RESTART_MS, true, { signal }).catch(() => false));
  }
}

export const service: Service = {
  name: NOTIFIER,
  module: NotifierModule,
  isPassive: true,
  offers({ settings: { webhooks }, env }) {
    const usable = webhooks.filter((webhook) => !(endpointOf(webhook, env) instanceof Refusal));
    return webhooks.length > 0 ? [NOTIFIER, ...usable.map(({ name }) => webhookOffer(name))] : [];
  },
};
