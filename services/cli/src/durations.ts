import { InvalidArgumentError, Option } from 'commander';

const MAX_TASK_SECONDS = 7 * 86_400;
const UNIT_SECONDS: Partial<Record<string, number>> = {
  s: 1,
  m: 60,
  h: 3600,
  d: 86_400,
  w: 604_800,
};
const NAMED_INTERVALS = new Map([
  ['hourly', '1h'],
  ['daily', '1d'],
  ['weekly', '1w'],
  ['monthly', '30d'],
]);

/** NaN for what is no duration. `bareUnit` is that of a number with none. */
export function secondsIn(typed: string, bareUnit: string): number {
  const [, count, unit] =
    /^(\d*\.?\d+) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)?$/.exec(
      typed.trim().toLowerCase(),
    ) ?? [];
  return Number(count) * (UNIT_SECONDS[unit?.[0] ?? bareUnit] ?? NaN);
}

/** A schedule's interval in seconds; infinite for "never". */
export function interval(typed: string): number {
  const word = typed.trim().toLowerCase();
  if (/^(never|off|none)$/.test(word)) return Infinity;
  const seconds = secondsIn(NAMED_INTERVALS.get(word) ?? word, '');
  if (seconds >= 1 && seconds < Infinity) return seconds;
  throw new InvalidArgumentError('Write it like 12h, 7d or 4w, or "never".');
}

export function everyOption(): Option {
  const description = 'repeat it while the lab is up, such as 7d; "never" ends that';
  return new Option('--every <interval>', description).argParser(interval);
}

/** The limit on one attempt at a task, or on one run of its code. */
export function timeoutOption(each: 'attempt' | 'run'): Option {
  return new Option('--timeout <time>', `for each ${each}, such as 90s, 45m or 2h`)
    .argParser(taskSeconds)
    .default(2 * 3600, '2h');
}

function taskSeconds(typed: string): number {
  const seconds = secondsIn(typed, 's');
  if (seconds > 0 && seconds <= MAX_TASK_SECONDS) return seconds;
  throw new InvalidArgumentError('Write it like 90s, 45m or 2h, up to 7d.');
}
