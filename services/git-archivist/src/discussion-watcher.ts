import { explain } from '@replab/contracts';
import { Dispatcher, type Subscription } from '@replab/eventlog';
import type { ServiceContext } from '@replab/host/nest';
import { attendDiscussion } from './discussions.ts';

/** Attends to the linked issues, apart from the folders: a slow GitHub holds up no commit. */
export class DiscussionWatcher {
  private readonly everLinked = new Set<string>();
  private readonly dispatcher: Dispatcher;
  private links: Subscription | undefined;

  constructor(private readonly context: Pick<ServiceContext, 'lab' | 'log' | 'only'>) {
    const { lab, log } = context;
    const attend = (name: string) =>
      attendDiscussion(lab, name, (notice) => {
        log.warn(lab.store.whereabouts(name), notice);
        lab.bus.activity.notify(name, notice);
      });
    this.dispatcher = new Dispatcher(attend, {
      failed: (name, error) => log.error(lab.store.whereabouts(name), explain(error)),
      idle: () => undefined,
    });
  }

  /** It reads the links from the log's start, since a result may have been left unposted long ago. */
  async start(): Promise<void> {
    const { lab, only } = this.context;
    this.links = await lab.bus.log.follow({ kind: 'discussion', name: only }, 0, (name) => {
      this.everLinked.add(name);
      this.wake(name);
    });
  }

  /** For a replication that has changed, and so may have ended. */
  wake(name: string): void {
    if (this.everLinked.has(name)) this.dispatcher.wake(name);
  }

  /** A post that is under way is waited for, so that its reply is not lost. */
  async stop(): Promise<void> {
    await this.links?.stop();
    await this.dispatcher.stop();
  }
}
