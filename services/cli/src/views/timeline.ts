import { oneLine, type PathProblem, type ReplicationEvent } from '@replab/contracts';
import { retryTime } from '@replab/host';
import { narrate, type Interruption } from '@replab/replication';
import type { Entry } from '@replab/replication-store';
import type { Output } from '../terminal.ts';

const LOG_LINES_SHOWN = 3;

/** "2026-03-01 14:05:09", in the reader's time zone. */
export function localTime(time: string): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** "2026-03-01 14:05". */
export function minuteOf(time: string): string {
  return localTime(time).slice(0, 16);
}

/** An event in words, after `prefix`, with anything that it dropped or could not render. */
export function eventLines(out: Output, entry: Entry, prefix: string): string[] {
  const { event, before, after } = entry;
  const lead = (by: string) => `${out.style('dim', prefix)}  ${out.style('cyan', by.padEnd(8))}  `;
  const ignored = after.ignored.at(-1);
  if (ignored?.number === event.number) {
    const text = oneLine(`Ignored ${event.type} from ${event.actor}. ${ignored.reason}`, 400);
    return [out.hang(lead('lab'), out.style('yellow', text))];
  }
  const { by, headline, detail } = narrate(before, event);
  const { data } = event;
  const warn = (label: string, problems: readonly PathProblem[]) =>
    problems.map(({ path, reason }) =>
      out.style('yellow', oneLine(`${label} ${path}: ${reason}`, 600)),
    );
  const lines = [
    event.type === 'budget.warned' ? out.style('yellow', `Warning: ${headline}`) : headline,
    ...(detail ? [out.style('dim', oneLine(detail, 600))] : []),
    ...whoSigned(entry).map((line) => out.style('dim', oneLine(line, 300))),
    ...whyNotRun(event).map((line) => out.style('yellow', oneLine(line, 300))),
    ...warn('Dropped', ('dropped' in data && data.dropped) || []),
    ...refusedHosts(event).map((line) => out.style('yellow', oneLine(line, 600))),
    ...warn('Missing', 'missing' in data ? data.missing : []),
    ...warn('No PDF of', 'unrendered' in data ? data.unrendered : []),
    ...warn('In the PDF of', 'flaws' in data ? data.flaws : []),
  ];
  return [out.hang(lead(by), lines.join('\n'))];
}

export function waitingWords(outage: Interruption): string {
  return `The lab tries again by itself at ${localTime(retryTime(outage))}. No attempt is used.`;
}

/** The actor is the writer's own word, so the key's name is given where it is another. */
function whoSigned({ event: { actor, type }, signerName }: Entry): string[] {
  const bare = (name: string) => name.replace(/^(human|service):/, '');
  if (signerName === undefined) return [];
  if (signerName !== actor)
    return [`By ${bare(actor)}, signed with the key of ${bare(signerName)}.`];
  return type.startsWith('checkpoint.') ? [`By ${bare(actor)}.`] : [];
}

function refusedHosts({ data }: ReplicationEvent): string[] {
  const refused = (('hosts' in data && data.hosts) || []).filter(({ allowed }) => !allowed);
  const places = refused.map(({ host, port }) => `${host}:${port}`).join(', ');
  return places ? [`The proxy refused ${places}. allow_hosts in replab.toml can list a host.`] : [];
}

/** The first reason why a verification could not measure a claim, and how its log ends. */
function whyNotRun({ type, data }: ReplicationEvent): string[] {
  if (type !== 'verification.finished') return [];
  const reason = data.measurements.find(({ verdict }) => verdict === 'not-run')?.reason;
  if (reason === undefined) return [];
  const printed = data.log_tail.split('\n').filter((line) => line.trim() && !line.includes(reason));
  return [...printed.slice(-LOG_LINES_SHOWN), reason];
}
