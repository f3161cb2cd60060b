import { oneLine, Refusal } from '@replab/contracts';
import { secondsIn } from './durations.ts';

const MINUTE_MS = 60_000;
const DAY = /^(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(today|yesterday))(?:,? +|t|$)/;
const TIME = /^(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.(\d+))?)?)? ?(am|pm)? ?(z|utc|[-+]\d\d:?\d\d)?$/;

export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

/** From the start of what `from` names to the end of what `to` names. */
export function periodBetween(from?: string, to?: string, nowMs = Date.now()): Period {
  return inOrder(
    from === undefined ? -Infinity : spanOf('--from', from, nowMs).fromMs,
    to === undefined ? Infinity : spanOf('--to', to, nowMs).toMs,
  );
}

/** From one moment to another, where a day stands for its end. */
export function periodAsOf(from?: string, to?: string, nowMs = Date.now()): Period {
  const momentOf = (flag: string, typed: string) => {
    const { fromMs, toMs } = spanOf(flag, typed, nowMs);
    return toMs - fromMs > MINUTE_MS ? toMs : fromMs;
  };
  return inOrder(
    from === undefined ? -Infinity : momentOf('--from', from),
    to === undefined ? Infinity : momentOf('--to', to),
  );
}

function inOrder(fromMs: number, toMs: number): Period {
  if (fromMs > toMs) throw new Refusal('bad-usage', '--from is later than --to.', 'Swap them.');
  return { fromMs, toMs };
}

function spanOf(flag: string, typed: string, nowMs: number): Period {
  const text = typed.trim().toLowerCase().replace(/\s+/g, ' ');
  const agoMs = text === 'now' ? 0 : 1000 * secondsIn(text.replace(/^-| ago$/g, ''), '');
  const span = agoMs >= 0 ? { fromMs: nowMs - agoMs, toMs: nowMs - agoMs } : onClock(text, nowMs);
  if (span) return span;
  throw new Refusal(
    'bad-usage',
    `${flag} "${oneLine(typed, 40)}" is not a time.`,
    'Write it like 2026-03-01, "2026-03-01 14:30", 14:30, yesterday, or 2h for two hours ago.',
  );
}

/** A day, a minute or a second, in local time unless it names a zone. */
function onClock(text: string, nowMs: number): Period | undefined {
  const [dayText = '', year, month = '', date = '', word] = DAY.exec(text) ?? [];
  const near = new Date(nowMs);
  if (word === 'yesterday') near.setDate(near.getDate() - 1);
  const day = year
    ? `${year}-${two(month)}-${two(date)}`
    : `${near.getFullYear()}-${two(near.getMonth() + 1)}-${two(near.getDate())}`;
  // The parser would take 30 February for a day in March.
  if (Number.isNaN(Date.parse(day)) || !new Date(day).toISOString().startsWith(day))
    return undefined;
  if (dayText && dayText === text) {
    return { fromMs: Date.parse(`${day}T00:00`), toMs: Date.parse(`${day}T23:59:59.999`) };
  }

  const [, hour, minute, second, fraction, half, zone = ''] =
    TIME.exec(text.slice(dayText.length)) ?? [];
  if (!hour || !(minute ?? half) || (half && Number(hour) > 12)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : hour;
  const offset = zone.replace(/z|utc/, 'Z').replace(/(\d\d)(\d\d)/, '$1:$2');
  const clock = `${two(hours)}:${minute ?? '00'}:${second ?? '00'}.${fraction ?? '000'}`;
  const fromMs = Date.parse(`${day}T${clock}${offset}`);
  const lengthMs = fraction ? 1 : second ? 1000 : MINUTE_MS;
  return Number.isNaN(fromMs) ? undefined : { fromMs, toMs: fromMs + lengthMs - 1 };
}

function two(digits: string | number): string {
  return String(digits).padStart(2, '0');
}
