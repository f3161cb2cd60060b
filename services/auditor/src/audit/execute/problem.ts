import { constants } from 'node:os';
import { formatBytes, plural, type Language, type Problem, type Settings } from '@replab/contracts';
import type { Ending } from './kernel.ts';
import { locate, type Piece } from './pieces.ts';
import { recognise, type Cause } from './symptoms.ts';

export interface Circumstances {
  readonly pieces: readonly Piece[];
  readonly piece: Piece;
  readonly stderr: string;
  readonly blockSeconds: number;
  readonly network: { readonly asked: boolean; readonly lab: Settings['sandbox']['network'] };
  /** The memory limit, if some process in the sandbox was killed for passing it. */
  readonly outOfMemory: number | undefined;
  /** Whether `outOfMemory` can be trusted to tell of every such kill. */
  readonly killsAreCounted: boolean;
}

type Failure = Exclude<Ending, { how: 'ok' }>;

const PROGRAMS: Record<Language, string> = {
  python: 'Python',
  r: 'R',
  shell: 'The shell',
  javascript: 'Node',
};
const KILLED = /SIGKILL|status (?:137|-9)\b|terminated abruptly/;
const SHELL_COMPLAINT = /^\/opt\/replab\/paper\/\d+\.shell: line (\d+): (.*)$/gm;
const LESS_MEMORY = 'Have it use less memory, or ask the lab to raise `memory` under [sandbox].';

/** What went wrong in a block, where, and what its author can do. */
export function diagnose(failure: Failure, circumstances: Circumstances): Problem {
  const { pieces, piece } = circumstances;
  const { line, message } = account(failure, circumstances);
  const firstStatement = piece.lines.findIndex((text) => !/^\s*(?:#|\/\/|$)/.test(text));
  const spot =
    locate(pieces, piece, line) ?? locate(pieces, piece, piece.first + Math.max(firstStatement, 0));
  return { ...problemOf(failure, message, circumstances), ...spot };
}

/** The error in one line, and the line of code that kernels would call it. */
function account(failure: Failure, { piece, stderr, blockSeconds }: Circumstances) {
  const { line } = failure;
  if (failure.how === 'timeout') {
    return { line, message: `The block was stopped after ${plural(blockSeconds, 'second')}.` };
  }
  const { language } = piece.block;
  const message =
    failure.how === 'failed' ? failure.message : `${PROGRAMS[language]} ${death(failure.status)}.`;
  if (language !== 'shell') return { line, message };

  // A command gives only a status. Its reason, if any, is the last thing that it printed.
  const complaints = [...stderr.matchAll(SHELL_COMPLAINT)];
  const syntax = complaints.findLast(([text]) => /syntax error|unexpected EOF/.test(text));
  if (syntax && line === 0) {
    return { line: Number(syntax[1]), message: `SyntaxError: ${syntax[2] ?? ''}` };
  }
  const last = stderr.split('\n').findLast((text) => !/^(?:\++ |\s*$)/.test(text)) ?? '';
  const reason = last.replace(SHELL_COMPLAINT, '$2').trim().slice(0, 300);
  const lastStatement = piece.first + piece.lines.findLastIndex((text) => !/^\s*(#|$)/.test(text));
  return {
    line: line || (failure.how === 'failed' ? lastStatement : Number(complaints.at(-1)?.[1] ?? 0)),
    message: reason ? `${message.replace(/\.$/, '')}: ${reason}` : message,
  };
}

function death(status: number): string {
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - 128);
  return signal ? `was ended by ${signal[0]}` : `exited with status ${status}`;
}

function problemOf(failure: Failure, message: string, circumstances: Circumstances): Problem {
  const { piece, stderr, outOfMemory, killsAreCounted } = circumstances;
  if (failure.how === 'timeout') {
    const remedy = 'Have it do less, split it, or allow more time with --block-timeout.';
    return { mode: 'timeout', message, remedy };
  }
  if (outOfMemory && KILLED.test(message)) {
    const passed = `The block passed the limit of ${formatBytes(outOfMemory)} of memory.`;
    return { mode: 'out-of-memory', message: passed, remedy: LESS_MEMORY };
  }
  if (!killsAreCounted && KILLED.test(message)) {
    const likely = 'The block was killed, most likely for want of memory.';
    return { mode: 'out-of-memory', message: likely, remedy: LESS_MEMORY };
  }
  const cause = recognise(piece.block.language, message, stderr);
  if (cause) return { mode: cause.mode, message, remedy: remedyFor(cause, circumstances) };
  const remedy =
    failure.how === 'died'
      ? 'Find what ends the interpreter. Later blocks started without what it had defined.'
      : 'Correct the code, or pin in manifest.toml the versions that it was written for.';
  return { mode: 'runtime-error', message, remedy };
}

function remedyFor({ mode, name, table }: Cause, { network }: Circumstances): string {
  switch (mode) {
    case 'missing-package':
      return `Add the package that provides ${name ?? 'it'} under [${table ?? 'packages'}] in manifest.toml.`;
    case 'missing-file':
      return 'Put the file beside the paper, under a name that does not start with a dot, and use a relative path, or list it under [datasets] in manifest.toml and read it from /data.';
    case 'needs-input':
      return 'Nobody types during an audit. Put the value in the code, or read it from a file.';
    case 'syntax-error':
      return 'Correct the line, or mark the block `repro:skip` if it is not meant to run.';
    case 'out-of-memory':
      return LESS_MEMORY;
    case 'needs-network': {
      const datasets = 'List what it downloads under [datasets] in manifest.toml';
      if (!network.asked) return `${datasets}, or set \`network = true\` under [runtime].`;
      return network.lab === 'none'
        ? `${datasets}: this lab gives no sandbox a network.`
        : `${datasets}, or check that the host is up and that this lab allows it.`;
    }
    case 'runtime-error':
      return 'Write it as plain Python, or mark the block `repro:skip`.';
  }
}
