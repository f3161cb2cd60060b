import {
  explain,
  oneLine,
  type Follower,
  type ServiceHealth,
  type SetAside,
} from '@replab/contracts';

/** A failure or two may be a server that is restarting. */
const FAILURES_TO_SET_ASIDE = 3;
const SET_ASIDE_LISTED = 20;

export type Standing = Pick<ServiceHealth, 'lag' | 'set_aside' | 'set_aside_count'>;

/** What a follower of the log has yet to handle, and what it cannot. */
export class Backlog {
  private toCome = 0;
  private readonly unhandled = new Map<string, number>();
  private readonly failing = new Map<string, SetAside & { failures: number }>();

  heard(name: string, toCome: number): void {
    this.toCome = toCome;
    this.unhandled.set(name, (this.unhandled.get(name) ?? 0) + 1);
  }

  /** Call it before a look at a history, and what it gives once the look has gone well. */
  begin(name: string): () => void {
    const count = this.unhandled.get(name) ?? 0;
    return () => {
      const left = (this.unhandled.get(name) ?? 0) - count;
      if (left > 0) this.unhandled.set(name, left);
      else this.unhandled.delete(name);
      this.failing.delete(name);
    };
  }

  /** Says whether the failure is news: another problem than the last. */
  failed(name: string, event: number, error: unknown): boolean {
    const known = this.failing.get(name);
    const problem = oneLine(explain(error), 400);
    const since = known?.since ?? new Date().toISOString();
    this.failing.set(name, { name, event, problem, since, failures: (known?.failures ?? 0) + 1 });
    return problem !== known?.problem;
  }

  /** Counts a look at a history that is no replication. */
  async during<Value>(name: string, look: () => Promise<Value>): Promise<Value> {
    const handled = this.begin(name);
    const value = await look();
    handled();
    return value;
  }

  asFollower(name: string): Follower {
    const { lag, set_aside, set_aside_count: count } = this.standing;
    const [first] = set_aside;
    const more = count > 1 ? ` and ${count - 1} more` : '';
    return {
      name,
      lag,
      problem: first ? `It has set aside ${first.name}${more}. ${first.problem}` : null,
    };
  }

  get standing(): Standing {
    const aside = [...this.failing.values()].filter(
      ({ failures }) => failures >= FAILURES_TO_SET_ASIDE,
    );
    const names = new Set(aside.map(({ name }) => name));
    return {
      lag: [...this.unhandled].reduce(
        (sum, [name, count]) => sum + (names.has(name) ? 0 : count),
        this.toCome,
      ),
      set_aside: aside
        .slice(0, SET_ASIDE_LISTED)
        .map(({ name, event, problem, since }) => ({ name, event, problem, since })),
      set_aside_count: aside.length,
    };
  }
}
