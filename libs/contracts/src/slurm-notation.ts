/** An array of more tasks is refused. Slurm's own default limit is 1,001. */
export const MAX_ARRAY_TASKS = 10_000;

/** A time limit in whole minutes: null for "UNLIMITED" and its like, undefined if it is none. */
export function parseSlurmTime(typed: string): number | null | undefined {
  if (/^(infinite|unlimited|-1)$/i.test(typed)) return null;
  const [, days, clock] = /^(?:(\d{1,4})-)?(\d{1,7}(?::\d{1,7}){0,2})$/.exec(typed) ?? [];
  if (clock === undefined) return undefined;
  const parts = clock.split(':').map(Number);
  // After days come hours. Without them, only a time of three parts starts with hours.
  const [hours = 0, minutes = 0, seconds = 0] = days || parts.length === 3 ? parts : [0, ...parts];
  return (Number(days ?? 0) * 24 + hours) * 60 + minutes + Math.ceil(seconds / 60) || null;
}

/** "45 min", "2 h 30 min", "3 d". */
export function formatMinutes(minutes: number): string {
  const whole = Math.ceil(minutes);
  const days = whole > 48 * 60 ? Math.floor(whole / 1440) : 0;
  const parts = { d: days, h: Math.floor(whole / 60) - 24 * days, min: whole % 60 };
  const words = Object.entries(parts).flatMap(([unit, count]) => (count ? `${count} ${unit}` : []));
  return words.join(' ') || '0 min';
}

/** The task numbers of "0-15:4,99%2". Undefined if that is no such list, or is too long. */
export function parseArrayTasks(typed: string): number[] | undefined {
  const tasks = new Set<number>();
  for (const range of typed.replace(/%\d+$/, '').split(',')) {
    const [, first, last = first, step = '1'] =
      /^(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d*))?)?$/.exec(range) ?? [];
    if (first === undefined || Number(last) < Number(first)) return undefined;
    for (let task = Number(first); task <= Number(last); task += Number(step)) {
      if (tasks.add(task).size > MAX_ARRAY_TASKS) return undefined;
    }
  }
  return [...tasks].sort((a, b) => a - b);
}
