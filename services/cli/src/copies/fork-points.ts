import { stepTitle } from '@replab/replication';
import { counts, type Entry } from '@replab/replication-store';

const SHOWN = 12;

/** The events from which a fork would most likely be wanted, a line each. */
export function forkPoints(entries: readonly Entry[]): string[] {
  const points = new Map<string, number>();
  for (const { event, before, after } of entries.filter(counts)) {
    const place = before && placeBefore(event, after);
    // A step that was taken several times is offered from its first.
    if (place && !points.has(place)) points.set(place, before.number);
  }
  const all = [...points];
  const shown = all.length > SHOWN ? [...all.slice(0, SHOWN / 2), ...all.slice(-SHOWN / 2)] : all;
  const width = String(entries.length).length;
  return shown.map(([place, number]) => `  ${String(number).padStart(width)}  ${place}`);
}

function placeBefore({ type, data }: Entry['event'], after: Entry['after']): string | undefined {
  switch (type) {
    case 'session.scheduled':
      return ['review', 'escalation'].includes(data.step)
        ? undefined
        : `before: ${stepTitle(after, data)}`;
    case 'verification.scheduled':
      return 'before: Verification';
    case 'checkpoint.approved':
    case 'checkpoint.rejected':
      return `at the checkpoint "${data.checkpoint}"`;
    case 'replication.cancelled':
      return 'just before it was cancelled';
    default:
      return undefined;
  }
}
