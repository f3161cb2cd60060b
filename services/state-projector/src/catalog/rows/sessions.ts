import { tokensIn } from '@replab/contracts';
import { agentFor } from '@replab/replication';
import { counts, type Entry } from '@replab/replication-store';
import type { Tables } from '../tables.ts';

type Session = Omit<Tables['sessions'], 'name'>;

/** Every session that a history has started, with what it used. The state keeps only those that finished. */
export class SessionLedger {
  private readonly byStart = new Map<number, Session>();

  note(entry: Entry): void {
    if (!counts(entry)) return;
    const { event, stored, before, after } = entry;
    const { type, data, number, time } = event;
    if (type === 'session.started' && after.work?.kind === 'session') {
      const { role, step, phase, attempt } = after.work;
      this.byStart.set(number, {
        ...{ event: number, role, step, phase, attempt, driver: agentFor(after, role).driver },
        ...{ outcome: null, cause: null, tokens: 0, cost_usd: 0 },
        ...{ started: time, ended: null, seconds: null, digest: stored.digest },
      });
    }
    const charged = type === 'session.metered' && this.byStart.get(data.start);
    if (charged) {
      const { usage } = data;
      charged.tokens += tokensIn(usage);
      charged.cost_usd =
        usage.unpriced || charged.cost_usd === null ? null : charged.cost_usd + usage.cost_usd;
    }
    const over = !after.work?.hold && this.byStart.get(before?.work?.hold?.start ?? 0);
    if (over) {
      over.outcome = type === 'session.finished' ? data.outcome : 'interrupted';
      over.cause = type === 'session.interrupted' ? data.cause : null;
      // A copy may go its own way days after the last that it knows of the session.
      const isParting = type === 'replication.forked' || type === 'replication.continued';
      over.ended = isParting && before ? before.updatedAt : time;
      over.seconds = Math.max(Date.parse(over.ended) - Date.parse(over.started), 0) / 1000;
    }
  }

  /** An import may have been cut off in a session, which no event then ends. */
  rows(name: string, running: number | undefined): Tables['sessions'][] {
    return [...this.byStart.values()].map((session) => ({
      ...{ name, ...session },
      outcome: session.outcome ?? (session.event === running ? null : 'interrupted'),
    }));
  }
}
