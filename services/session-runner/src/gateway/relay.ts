import { setTimeout as sleep } from 'node:timers/promises';
import { Account, type Books } from './account.ts';
import { Attempt, type Call } from './attempt.ts';
import type { Rejection } from './caller.ts';
import type { Trouble } from './trouble.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;

const REFUSAL_STATUS = { budget: 402, 'key-refused': 401, outage: 503, fault: 503 } as const;

export interface RelayOptions extends Books {
  /** How long a request is held and tried again in an outage. */
  readonly retryMs: number;
  /** Called at each refusal, failure and wait. An agent may go on for minutes without a word. */
  onTrouble?(trouble: Trouble): void;
}

/** Takes a session's requests upstream, as far as its budgets allow and through short outages. */
export class Relay {
  private readonly account: Account;
  private refused: Trouble | undefined;
  private upstreamTrouble: Trouble | undefined;

  constructor(private readonly options: RelayOptions) {
    this.account = new Account(options);
  }

  /** What last kept the agent from the model, unless a later request has got past it. */
  get trouble(): Trouble | undefined {
    return this.account.unrecorded ?? this.refused ?? this.upstreamTrouble;
  }

  /** Resolves once the reply has ended, or with a refusal. Rejects if the caller leaves in a wait. */
  async pass(call: Omit<Call, 'account'>): Promise<Rejection | undefined> {
    const { account, options } = this;
    const { caller } = call;
    const deadline = performance.now() + options.retryMs;
    for (let failures = 0; ; failures++) {
      const permit = await account.admit(call.asked, call.body.length, caller.gone);
      if ('cause' in permit) return this.refuse(permit);
      this.refused = undefined;
      const ending = await new Attempt({ ...call, account }).run().finally(() => permit.release());
      if (!ending) return undefined;

      const { trouble } = ending;
      this.upstreamTrouble = trouble;
      if (trouble) options.onTrouble?.(trouble);
      const wait = Math.max(trouble?.retryAfterMs ?? 0, backOff(failures));
      const again = trouble?.cause === 'outage' && !caller.answered;
      if (!again || performance.now() + wait > deadline) {
        ending.deliver();
        return undefined;
      }
      await sleep(wait, undefined, { signal: caller.gone });
    }
  }

  /** A request that costs nothing waits for no other, and the session does not hang on it. */
  async passFree(call: Omit<Call, 'account'>): Promise<Rejection | undefined> {
    const left = await this.account.balance();
    call.caller.gone.throwIfAborted();
    if ('cause' in left) return this.refuse(left);
    (await new Attempt({ ...call, account: undefined }).run())?.deliver();
    return undefined;
  }

  refuse(trouble: Trouble): Rejection {
    this.refused = trouble;
    this.options.onTrouble?.(trouble);
    return { status: REFUSAL_STATUS[trouble.cause], message: trouble.detail };
  }
}

/** Shortened at random, so that sessions that failed together do not come back together. */
function backOff(failures: number): number {
  return Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS) * (1 - Math.random() / 4);
}
