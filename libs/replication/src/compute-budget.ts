import { formatCount, formatMinutes, oneLine, plural, type Fact } from '@replab/contracts';
import type { Replication } from './state.ts';

/** The most that a job can hold, unless it is requeued. */
export interface Ceiling {
  readonly script: string;
  /** For each task. */
  readonly gpus: number;
  readonly tasks: number;
  readonly minutes: number;
  /** False where the script sets no time limit, so that `minutes` is the lab's. */
  readonly isOwnLimit: boolean;
}

const CEILINGS_SHOWN = 3;

/** GPU-hours, to three figures where they are few. */
export function formatHours(hours: number): string {
  return formatCount(Number(hours < 100 ? hours.toPrecision(3) : hours.toFixed(1)));
}

export function isComputeSpent({ spent, budgets }: Replication): boolean {
  return spent.computeHours > 0 && spent.computeHours >= budgets.compute_hours;
}

/** A sentence on how the compute budget bars what comes next, if it does. */
export function computeInTheWay(state: Replication): string | undefined {
  const { next, spent, budgets, jobs } = state;
  const used = () => `${formatHours(spent.computeHours)} of ${formatHours(budgets.compute_hours)}`;
  if (next.kind === 'jobs' && next.needs && !fits(state, next.needs.gpu_hours)) {
    const { gpu_hours, detail } = next.needs;
    const total = Math.ceil((spent.computeHours + gpu_hours) * 100 - 1e-6) / 100;
    return `The jobs could use ${formatHours(gpu_hours)} GPU-hours (${detail}), which is more than is left: ${used()} are used. None was started. A compute budget of ${total} would do.`;
  }
  // What the Assistant has submitted itself is watched whatever it costs, and its next session waits.
  const costs =
    next.kind === 'jobs'
      ? !next.requests.some(({ adopt }) => adopt)
      : next.kind === 'session' && next.step === 'execute' && jobs.some(({ adopt }) => adopt);
  return costs && isComputeSpent(state)
    ? `The compute budget is spent: ${used()} GPU-hours.`
    : undefined;
}

/** The fact that holds the scheduled jobs back, if together they could use more than is left. */
export function postponement(
  state: Replication,
  ceilings: readonly Ceiling[],
): Fact<'jobs.postponed'> | undefined {
  const gpu_hours = ceilings.reduce((total, ceiling) => total + hoursOf(ceiling), 0);
  if (!state.work || gpu_hours === 0 || fits(state, gpu_hours)) return undefined;
  const costly = ceilings.filter(hoursOf).sort((a, b) => hoursOf(b) - hoursOf(a));
  const rest = costly.length - CEILINGS_SHOWN;
  const parts = [
    ...costly.slice(0, CEILINGS_SHOWN).map(describe),
    ...(rest > 0 ? [`${rest} more`] : []),
  ];
  const data = { work: state.work.number, gpu_hours, detail: parts.join('; ') };
  return { type: 'jobs.postponed', data };
}

function hoursOf({ gpus, tasks, minutes }: Ceiling): number {
  return (gpus * tasks * minutes) / 60;
}

/** Sums of thirds of an hour must not miss by a rounding error. */
function fits({ spent, budgets }: Replication, hours: number): boolean {
  return spent.computeHours + hours <= budgets.compute_hours + 1e-9;
}

function describe({ script, gpus, tasks, minutes, isOwnLimit }: Ceiling): string {
  const each = `${plural(gpus, 'GPU')} × ${formatMinutes(minutes)}`;
  return `${oneLine(script, 80)}: ${tasks > 1 ? `${tasks} tasks × ` : ''}${each}${isOwnLimit ? '' : ', as it sets no --time'}`;
}
