import { evolveAudit, NO_AUDITS, type AuditEvent, type AuditHistory } from '@replab/audit';
import {
  AUDIT_EVENT_DATA,
  AuditRecord,
  EVENT_TYPE_PREFIX,
  type AuditFact,
  type Digest,
} from '@replab/contracts';
import type { Bus, Head, StoredEvent } from '@replab/eventlog';
import { LRUCache } from 'lru-cache';
import { interpret } from './interpret.ts';
import type { Author } from './store.ts';

const HISTORIES_KEPT = 1024;

/** A paper's history, and the number of its last event. */
export type Audits = AuditHistory & { readonly number: number };

interface Position {
  readonly head: Head | undefined;
  readonly history: Audits;
}

/** Reads papers' histories of audits from the log, and adds to them one guarded event at a time. */
export class AuditStore {
  private readonly positions = new LRUCache<string, Position>({ max: HISTORIES_KEPT });

  constructor(private readonly bus: Pick<Bus, 'log' | 'keyring' | 'blobs'>) {}

  names(): Promise<string[]> {
    return this.bus.log.names('audit');
  }

  /** A paper that was never audited has an empty one. */
  async load(name: string): Promise<Audits> {
    return (await this.position(name)).history;
  }

  async record(digest: Digest): Promise<AuditRecord> {
    return AuditRecord.parse(
      JSON.parse(new TextDecoder().decode(await this.bus.blobs.get(digest))),
    );
  }

  /** Appends what `decide` gives, and returns the history just after. Undefined if it gave nothing. */
  async change(
    name: string,
    { actor, signer }: Author,
    decide: (history: Audits) => AuditFact | undefined,
  ): Promise<Audits | undefined> {
    while (true) {
      const position = await this.position(name);
      const fact = decide(position.history);
      if (!fact) return undefined;
      const draft = {
        ...{ source: `urn:replab:audit:${name}`, type: EVENT_TYPE_PREFIX + fact.type, actor },
        ...{ time: new Date().toISOString(), schemaversion: 1 },
        data: AUDIT_EVENT_DATA[fact.type].parse(fact.data),
      };
      const signed = fact.type === 'audit.finished' ? signer : undefined;
      const stored = await this.bus.log.append(
        { kind: 'audit', name },
        position.head,
        draft,
        signed,
      );
      if (stored) return (await this.advance(name, position, [stored])).history;
    }
  }

  private async position(name: string): Promise<Position> {
    const known = this.positions.get(name) ?? {
      head: undefined,
      history: { ...NO_AUDITS, number: 0 },
    };
    return this.advance(name, known, await this.bus.log.read({ kind: 'audit', name }, known.head));
  }

  private async advance(
    name: string,
    from: Position,
    events: readonly StoredEvent[],
  ): Promise<Position> {
    let position = from;
    for (const stored of events) {
      const { number, digest, sequence, envelope } = stored;
      const isSigned = (await this.bus.keyring.signerRole(stored)) === 'auditor';
      const stamp = { number, timeMs: Date.parse(envelope.time), isSigned };
      // The schema of its type has just parsed its data, which the compiler cannot follow.
      const event = { ...interpret(stored, name, AUDIT_EVENT_DATA), ...stamp } as AuditEvent;
      const history = { ...evolveAudit(position.history, event), number };
      position = { head: { number, digest, sequence }, history };
    }
    if (position.history.number >= (this.positions.get(name)?.history.number ?? 0)) {
      this.positions.set(name, position);
    }
    return position;
  }
}
