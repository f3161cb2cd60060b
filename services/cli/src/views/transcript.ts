import { clip, oneLine, plural } from '@replab/contracts';
import { harmless } from '@replab/host';
import type { SessionRecord } from '@replab/replication-store';
import { transcriptReading, type Said } from '@replab/transcripts';
import type { Output } from '../terminal.ts';
import { localTime } from './timeline.ts';

const RESULT_LINES = 8;
const RESULT_LINE_LENGTH = 300;

/** How `logs` shows a session, before its transcript, in it and after it. */
export interface TranscriptView {
  heading(session: SessionRecord): string[];
  line(session: SessionRecord, line: string): string[];
  /** For a session that was still running when its heading was printed. */
  ending(session: SessionRecord): string[];
}

export const JSON_VIEW: TranscriptView = {
  heading: () => [],
  ending: () => [],
  line: ({ start, role, step, phase, attempt }, line) => [
    JSON.stringify({ session: start, role, step, phase, attempt, line }),
  ],
};

/** For one session. With `full`, a tool's output is not cut. */
export function readableView(out: Output, full: boolean): TranscriptView {
  let read: ReturnType<typeof readableLines> | undefined;
  return {
    heading: ({ start, title, role, attempt, time, ending = 'running' }) => {
      const about = [role, `attempt ${attempt}`, localTime(time), ending].join(', ');
      return [`${out.style('bold', `── Session ${start}: ${oneLine(title)}`)} (${about})`];
    },
    ending: ({ start, ending }) =>
      ending ? [out.style('bold', `── Session ${start} ended: ${ending}`)] : [],
    line: ({ driver }, line) => (read ??= readableLines(out, driver, full))(line),
  };
}

/** Takes one transcript's lines, in order. */
export function readableLines(
  out: Output,
  driver: SessionRecord['driver'],
  full: boolean,
): (line: string) => string[] {
  const read = transcriptReading(driver);
  return (line) => read(line).flatMap((said) => saidLines(out, said, full));
}

function saidLines(out: Output, { kind, text }: Said, full: boolean): string[] {
  const lines = text.trimEnd().split('\n').map(harmless);
  switch (kind) {
    case 'text':
      return lines;
    case 'call':
      return lines.map((line, index) => out.style('cyan', `${index === 0 ? '▸' : ' '} ${line}`));
    case 'result':
      // The outputs of calls that were made together follow one another, so each marks its start.
      return (full ? lines : shortened(lines)).map((line, index) =>
        out.style('dim', `  ${index === 0 ? '┌' : '│'} ${line}`),
      );
    case 'note':
      return lines.map((line) => out.style('yellow', line));
  }
}

function shortened(lines: readonly string[]): string[] {
  const left = lines.length - RESULT_LINES;
  const cut = `… ${plural(left, 'more line')}; --full shows all`;
  const shown =
    left > 1
      ? [...lines.slice(0, RESULT_LINES / 2), cut, ...lines.slice(-RESULT_LINES / 2)]
      : lines;
  return shown.map((line) => clip(line, RESULT_LINE_LENGTH));
}
