import { EVENT_TYPE_PREFIX, schemaVersionOf, type Envelope, type KeyRole } from '@replab/contracts';
import type { Bus, Head, History, StoredEvent } from '@replab/eventlog';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { appendSigned } from './append-signed.ts';
import { interpret } from './interpret.ts';
import type { Author } from './complete.ts';

const HISTORIES_KEPT = 1024;

interface AnyFact {
  readonly type: string;
  readonly data: unknown;
}

export interface Stamp {
  readonly number: number;
  readonly timeMs: number;
  /** Whether it has the signature that its type needs. */
  readonly isSigned: boolean;
}

/** What a kind of history holds, and how it folds. */
export interface Rules<State, Fact extends AnyFact> {
  readonly kind: History['kind'];
  readonly schemas: Record<Fact['type'], z.ZodType>;
  readonly signedBy?: Partial<Record<Fact['type'], KeyRole>>;
  /** The `source` of its events, if that is not `urn:replab:KIND:NAME`. */
  readonly source?: string;
  /** What an error calls a history, if not by its name. */
  readonly title?: string;
  readonly empty: State;
  /** An event that it turns away is not even parsed, and so cannot stop the history. */
  admits?(stored: StoredEvent): Promise<boolean>;
  evolve(state: State, event: Fact & Stamp, envelope: Envelope): State;
}

interface Position<State> {
  readonly head: Head | undefined;
  readonly state: State;
}

/** Folds the histories of one kind that make no commits, and adds to them one guarded event at a time. */
export class Histories<State, Fact extends AnyFact> {
  private readonly positions = new LRUCache<string, Position<State>>({ max: HISTORIES_KEPT });

  constructor(
    private readonly bus: Pick<Bus, 'log' | 'keyring'>,
    private readonly rules: Rules<State, Fact>,
  ) {}

  names(): Promise<string[]> {
    return this.bus.log.names(this.rules.kind);
  }

  async load(name: string): Promise<State> {
    return (await this.position(name)).state;
  }

  /** Appends what `decide` gives, and returns the state just after. Undefined if it gave nothing. */
  async change(
    name: string,
    { actor, signer }: Author,
    decide: (state: State) => Fact | undefined,
  ): Promise<State | undefined> {
    const { kind, schemas, signedBy, source = `urn:replab:${kind}:${name}` } = this.rules;
    while (true) {
      const position = await this.position(name);
      const fact = decide(position.state);
      if (!fact) return undefined;
      const type: Fact['type'] = fact.type;
      const draft = {
        ...{ source, type: EVENT_TYPE_PREFIX + type, actor },
        ...{ time: new Date().toISOString(), schemaversion: schemaVersionOf(fact) },
        data: schemas[type].parse(fact.data),
      };
      const signed = signedBy?.[type] && signer;
      const stored = await appendSigned(this.bus, { kind, name }, position.head, draft, signed);
      if (stored) return (await this.advance(name, position, [stored])).state;
    }
  }

  private async position(name: string): Promise<Position<State>> {
    const { kind, empty } = this.rules;
    const known = this.positions.get(name) ?? { head: undefined, state: empty };
    return this.advance(name, known, await this.bus.log.read({ kind, name }, known.head));
  }

  private async advance(name: string, from: Position<State>, events: readonly StoredEvent[]) {
    let position = from;
    for (const stored of events) {
      const { number, digest, sequence } = stored;
      const state = await this.fold(name, position.state, stored);
      position = { head: { number, digest, sequence }, state };
    }
    if ((position.head?.number ?? 0) >= (this.positions.get(name)?.head?.number ?? 0)) {
      this.positions.set(name, position);
    }
    return position;
  }

  private async fold(name: string, state: State, stored: StoredEvent): Promise<State> {
    const { rules } = this;
    if (rules.admits && !(await rules.admits(stored))) return state;
    const { number, envelope } = stored;
    const fact = interpret(stored, rules.title ?? name, rules.schemas);
    const role = rules.signedBy?.[fact.type];
    const isSigned = !role || (await this.bus.keyring.signerRole(stored)) === role;
    // The schema of its type has just parsed its data, which the compiler cannot follow.
    const event = { ...fact, number, timeMs: Date.parse(envelope.time), isSigned } as Fact & Stamp;
    return rules.evolve(state, event, envelope);
  }
}
