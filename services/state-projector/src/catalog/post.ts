import { randomInt } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { explain, oneLine, Refusal, type Follower } from '@replab/contracts';
import type { Subscription } from '@replab/eventlog';
import { isSuspended, pidOf, tryLock, type Lab, type Lock } from '@replab/host';
import { databaseUrl } from './database/address.ts';
import type { Desk } from './desk.ts';
import type { Log } from './log.ts';
import type { Request } from './requests.ts';

/** No replication can have this name, whose lock lies beside it. */
const LOCK = '.catalog';
const PING_MS = 20_000;

/** A service answers whenever it may. A stand-in does only if nobody else does. */
type Duty = 'service' | 'stand-in';

/**
 * A process's place among those that could keep the catalog. Any number can share a server, but
 * PGlite goes with a lock, and the others wait for its holder to go.
 */
export class Post {
  private lock: Lock | undefined;
  private answering: Subscription | undefined;
  private desk: Promise<Desk> | undefined;
  private standingNow: (() => Follower) | undefined;
  private waiting = Promise.resolve();
  private readonly leaving = new AbortController();

  private constructor(
    private readonly lab: Lab,
    private readonly log: Log,
    private readonly duty: Duty,
  ) {}

  /** A stand-in is given only once some process answers. */
  static async take(lab: Lab, log: Log, duty: Duty): Promise<Post> {
    const post = new Post(lab, log, duty);
    const deadline = performance.now() + PING_MS;
    let rival;
    while ((rival = await post.stepIn()) && duty === 'stand-in') {
      if (performance.now() > deadline) throw inTheWay(rival);
      await setTimeout(randomInt(10, 100));
    }
    post.waiting = post.standBy();
    return post;
  }

  /** Undefined until this process has opened the database. */
  get standing(): Follower | undefined {
    return this.standingNow?.();
  }

  async leave(): Promise<void> {
    this.leaving.abort();
    await this.waiting;
    const desk = await this.desk?.catch(() => undefined);
    await Promise.all([this.answering?.stop(), desk?.keeper.stop()]);
    await this.lock?.release();
  }

  private async standBy(): Promise<void> {
    const { signal } = this.leaving;
    while (
      !this.answering &&
      (await setTimeout(randomInt(200, 400), true, { signal }).catch(() => false))
    ) {
      // Whoever asks is told that nobody answers.
      await this.stepIn().catch(() => undefined);
    }
  }

  /** Begins to answer, if it should. Gives the instance whose lock keeps it from that. */
  private async stepIn(): Promise<string | undefined> {
    const { lab, duty } = this;
    const isEmbedded = !databaseUrl(lab);
    if (duty === 'stand-in' && (await this.isAnswered())) return undefined;
    if (isEmbedded && !this.lock) {
      // Where processes cannot see each other, a lock lasts as long as its holder's lease.
      if (duty === 'stand-in') await lab.presence.offer();
      const lock = await tryLock(lab, LOCK);
      if ('rival' in lock) return lock.rival;
      this.lock = lock;
      await lock.forgetCrash();
    }
    // Only the lab's own processes can send one.
    this.answering = await lab.bus.questions.answer((request) => this.answer(request as Request));
    if (!isEmbedded) this.open().catch((error: unknown) => this.log.error(explain(error)));
    return undefined;
  }

  private async isAnswered(): Promise<boolean> {
    return Boolean(await this.lab.bus.questions.ask({ order: 'ping' } satisfies Request, PING_MS));
  }

  private async answer(request: Request): Promise<unknown> {
    if (this.leaving.signal.aborted) return null;
    if ('order' in request && request.order === 'ping') return true;
    return (await this.open()).answer(request);
  }

  /** A lab that nobody searches loads no database. */
  private open(): Promise<Desk> {
    return (this.desk ??= import('./open-desk.ts').then(async ({ openDesk }) => {
      try {
        const desk = await openDesk(this.lab, this.log);
        this.standingNow = () => desk.keeper.standing;
        return desk;
      } catch (error) {
        this.standingNow = () => ({
          name: 'catalog',
          lag: 0,
          problem: oneLine(explain(error), 400),
        });
        throw error;
      }
    }));
  }
}

function inTheWay(rival: string): Refusal {
  const message = `Process ${pidOf(rival)} has the catalog's database, and does not answer.`;
  const remedy = isSuspended(rival)
    ? 'It is suspended: continue it or end it.'
    : 'End it, or use the REPLAB_NATS_URL that it uses.';
  return new Refusal('lab-unreachable', message, remedy);
}
