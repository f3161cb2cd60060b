import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { describeChange, dueRun } from '@replab/audit';
import { NAME_PATTERN, oneLine, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Audits } from '@replab/replication-store';
import type { Context } from '../context.ts';
import { localTime, minuteOf } from '../views/timeline.ts';
import { findPapers } from './find-papers.ts';
import { auditName } from './requests.ts';
import { shortPath, VERDICT_STYLES } from './words.ts';

function standing(name: string, history: Audits) {
  const { asked, hold, runs, everySeconds } = history;
  const [last, due] = [runs.at(-1), dueRun(history)];
  return {
    audit: name,
    paper: (asked ?? last?.request)?.path ?? '',
    verdict: last?.verdict ?? null,
    failure_mode: last?.failure_mode ?? null,
    time: last ? new Date(last.timeMs).toISOString() : null,
    running: hold !== null,
    every_seconds: everySeconds,
    next: due
      ? { reason: due.reason, time: new Date(Math.max(due.atMs, Date.now())).toISOString() }
      : null,
  };
}

function whatNext({ running, next }: ReturnType<typeof standing>): string {
  if (running || !next) return running ? 'running' : '';
  return next.reason === 'request'
    ? 'waiting'
    : `${next.reason === 'retest' ? 'retest' : 'again'} at ${minuteOf(next.time)}`;
}

export async function listAudits(
  { out }: Context,
  lab: Lab,
  json: boolean | undefined,
): Promise<void> {
  const all = [];
  for (const name of await lab.audits.names())
    all.push(standing(name, await lab.audits.load(name)));
  all.sort((a, b) => (a.paper < b.paper ? -1 : 1));
  if (json) {
    out.json(all);
    return;
  }
  if (all.length === 0) {
    out.print('No paper has been audited. `replab audit PAPER` does that.');
    return;
  }
  const rows = all.map((one) => [
    one.verdict ? out.style(VERDICT_STYLES[one.verdict], one.verdict) : '',
    one.time ? minuteOf(one.time) : '',
    `${shortPath(one.paper)}  ${out.style('dim', whatNext(one))}`,
  ]);
  out.print(...out.table(rows));
}

export async function showHistory(
  { out }: Context,
  lab: Lab,
  typed: string,
  json: boolean | undefined,
) {
  const [name, history] = await findHistory(lab, typed);
  const now = standing(name, history);
  const runs = [];
  for (const { record, reason } of history.runs)
    runs.push({ reason, ...(await lab.audits.record(record)) });
  if (json) {
    out.json({ ...now, runs });
    return;
  }
  const rows = runs.map(({ time, reason, verdict, problem, changed }) => [
    localTime(time),
    out.style('dim', reason),
    out.style(VERDICT_STYLES[verdict], verdict),
    [oneLine(problem?.message ?? '', 300), ...(changed?.changes.map(describeChange) ?? [])]
      .filter(Boolean)
      .join('\n'),
  ]);
  out.print(
    `${out.style('bold', shortPath(now.paper))}  ${whatNext(now)}`.trimEnd(),
    ...out.table(rows, '  '),
  );
}

/** The paper may be gone by now. */
export async function findHistory(lab: Lab, typed: string): Promise<[string, Audits]> {
  const found = await findPapers([typed], []).catch(() => []);
  const paths = found.length === 1 ? found : [await realpath(typed).catch(() => resolve(typed))];
  for (const name of [...paths.map(auditName), ...(NAME_PATTERN.test(typed) ? [typed] : [])]) {
    const history = await lab.audits.load(name);
    if (history.number > 0) return [name, history];
  }
  throw new Refusal(
    'not-found',
    `"${oneLine(typed)}" is not a paper that has been audited.`,
    '`replab audits` lists them.',
  );
}
