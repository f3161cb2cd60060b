import type { Attempt, Hold } from '@replab/bench';
import { oneLine, plural, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { loadRun, type NamedRun } from '@replab/host/bench';
import { channelOf } from '@replab/session-runner';
import { LineJoiner } from '@replab/transcripts';
import type { Context } from '../context.ts';
import type { JsonOption } from '../options.ts';
import { readableLines } from '../views/transcript.ts';
import { duration } from '../views/words.ts';

export interface LogsOptions extends JsonOption {
  readonly task?: string;
  readonly attempt?: number;
  readonly full?: boolean;
}

export function printAttempts(context: Context, name: string, options: LogsOptions): Promise<void> {
  return context.withLab(async (lab) => {
    const run = await loadRun(lab, name);
    const chosen = choose(run, options);
    if (chosen.length === 0) context.notice(`${name} has made no such attempt.`);
    for (const attempt of chosen) await print(context, lab, run, attempt, options);
  });
}

function choose(run: NamedRun, { task, attempt }: LogsOptions): (Attempt | Hold)[] {
  const { selected, repeat } = run.request;
  const id = selected.find((one) => one.toLowerCase() === task?.trim().toLowerCase());
  if (task !== undefined && id === undefined) {
    const message = `${run.name} has no task "${oneLine(task, 80)}".`;
    throw new Refusal('not-found', message, `It has ${oneLine(selected.join(', '), 300)}.`);
  }
  if (attempt !== undefined && attempt > repeat) {
    const message = `${run.name} makes ${plural(repeat, 'attempt')} at each task.`;
    throw new Refusal('not-found', message, `Give --attempt at most ${repeat}.`);
  }
  return [...run.attempts, ...run.holds]
    .filter((one) => one.task === (id ?? one.task) && one.attempt === (attempt ?? one.attempt))
    .sort((a, b) => a.start - b.start);
}

async function print(
  { out }: Context,
  { bus }: Lab,
  run: NamedRun,
  one: Attempt | Hold,
  options: LogsOptions,
): Promise<void> {
  const { task, attempt, start } = one;
  const { json, full = false } = options;
  const ended = 'ending' in one ? one : undefined;
  const about = ended ? `${ended.ending}, ${duration(ended.seconds)}` : 'running';
  if (!json) out.print(`${out.style('bold', `── ${task}, attempt ${attempt}`)} (${about})`);
  const read = readableLines(out, run.request.agent.driver, full);
  const lines = new LineJoiner((line) => {
    if (json) out.print(JSON.stringify({ task, attempt, line }));
    else read(line).forEach((text) => out.print(text));
  });
  if (!ended) await bus.liveTranscripts.read({ name: channelOf(run.name), start }, lines.add);
  let offset = 0;
  for await (const piece of ended?.transcript ? bus.blobs.stream(ended.transcript) : []) {
    lines.add(piece, offset);
    offset += piece.length;
  }
  lines.end();
  if (ended?.detail && !json) out.print(out.style('yellow', oneLine(ended.detail, 2000)));
}
