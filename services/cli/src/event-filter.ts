import { EVENT_TYPE_PREFIX, typesCalled, Refusal, type Envelope } from '@replab/contracts';
import { periodBetween } from './moments.ts';

export interface FilterOptions {
  readonly type?: string[];
  readonly since?: number;
  readonly until?: number;
  readonly from?: string;
  readonly to?: string;
}

const LOOK_EVERY_MS = 500;

/** Which events of a history the flags ask for. `known` has the types of its kind. */
export class EventFilter {
  private readonly types: readonly string[] | undefined;
  private readonly since: number;
  private readonly until: number;
  private readonly fromMs: number;
  private readonly toMs: number;

  constructor({ type, since = 0, until = Infinity, from, to }: FilterOptions, known: object) {
    if (until <= since) {
      const message = `No event comes after ${since} and up to ${until}.`;
      throw new Refusal('bad-usage', message, 'Give --until a higher number than --since.');
    }
    this.types = type
      ?.flatMap((typed) => typed.split(','))
      .flatMap((typed) => typesCalled(typed, Object.keys(known)));
    [this.since, this.until] = [since, until];
    ({ fromMs: this.fromMs, toMs: this.toMs } = periodBetween(from, to));
  }

  takes({ number, type, time }: Envelope): boolean {
    const timeMs = Date.parse(time);
    if (number <= this.since || number > this.until) return false;
    if (timeMs < this.fromMs || timeMs > this.toMs) return false;
    return this.types?.includes(type.slice(EVENT_TYPE_PREFIX.length)) ?? true;
  }

  /** How often a follower is to ask `endsAt`, if that can change with no event. */
  get lookEveryMs(): number | undefined {
    return this.toMs < Infinity ? LOOK_EVERY_MS : undefined;
  }

  /** Whether there is no point in waiting for the events after this one. */
  endsAt(number: number): boolean {
    return number >= this.until || Date.now() > this.toMs;
  }
}
