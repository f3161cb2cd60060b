import type { AuditData, AuditFact } from '@replab/contracts';

export type AuditRequest = AuditData<'audit.requested'> & { readonly number: number };
type Reason = AuditData<'audit.started'>['reason'];

export type AuditEvent = AuditFact & {
  readonly number: number;
  readonly timeMs: number;
  readonly isSigned: boolean;
};

export interface AuditRun extends AuditData<'audit.finished'> {
  readonly request: AuditRequest;
  readonly reason: Reason;
  readonly timeMs: number;
}

/** All that is known of one paper's audits. */
export interface AuditHistory {
  /** The latest request, until a run has answered it. It stands for any before it. */
  readonly asked: AuditRequest | null;
  readonly hold:
    | (AuditData<'audit.started'> & { readonly start: number; readonly request: AuditRequest })
    | null;
  readonly runs: readonly AuditRun[];
  /** How many times in a row the process that ran it has died. */
  readonly losses: number;
  readonly everySeconds: number | null;
}

export interface DueRun {
  readonly request: AuditRequest;
  readonly reason: Reason;
  readonly atMs: number;
}

export const NO_AUDITS: AuditHistory = {
  asked: null,
  hold: null,
  runs: [],
  losses: 0,
  everySeconds: null,
};

/** After the first of a row of inconclusive runs. */
const RETEST_HOURS = [1, 6, 24, 72, 168];
const HOUR_MS = 3_600_000;

/** The history after one more event. One that is out of turn, or lacks its signature, changes nothing. */
export function evolveAudit(history: AuditHistory, event: AuditEvent): AuditHistory {
  const { hold, asked, runs } = history;
  const { number, timeMs } = event;
  switch (event.type) {
    case 'audit.requested':
      return { ...history, asked: { ...event.data, number } };
    case 'audit.scheduled':
      return { ...history, everySeconds: event.data.every_seconds };
    case 'audit.started': {
      const request = event.data.reason === 'request' ? asked : runs.at(-1)?.request;
      return hold || !request
        ? history
        : { ...history, hold: { ...event.data, start: number, request } };
    }
    case 'audit.interrupted': {
      const losses = history.losses + Number(event.data.cause === 'lost');
      return hold?.start === event.data.start ? { ...history, hold: null, losses } : history;
    }
    case 'audit.finished': {
      if (hold?.start !== event.data.start || !event.isSigned) return history;
      const { request, reason } = hold;
      return {
        ...{ ...history, hold: null, losses: 0 },
        asked: asked === request ? null : asked,
        runs: [...runs, { ...event.data, request, reason, timeMs }],
      };
    }
  }
}

/** The run that comes next, and from when. A retest or a scheduled run is of the files last asked for. */
export function dueRun({ asked, hold, runs, everySeconds }: AuditHistory): DueRun | undefined {
  if (hold) return undefined;
  if (asked) return { request: asked, reason: 'request', atMs: 0 };
  const last = runs.at(-1);
  if (!last) return undefined;

  const { request, timeMs } = last;
  const isSettled = (run: AuditRun) => run.verdict !== 'inconclusive' || run.request !== request;
  const since = runs[runs.findLastIndex(isSettled) + 1]?.timeMs ?? -Infinity;
  const retestAt =
    RETEST_HOURS.map((hours) => since + hours * HOUR_MS).find((at) => at > timeMs) ?? Infinity;
  const scheduledAt = timeMs + (everySeconds ?? Infinity) * 1000;
  const atMs = Math.min(retestAt, scheduledAt);
  return atMs === Infinity
    ? undefined
    : { request, reason: atMs === retestAt ? 'retest' : 'schedule', atMs };
}
