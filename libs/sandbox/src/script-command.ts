import { posix } from 'node:path';

/** How much of a script `scriptCommand` needs. Linux reads no further for a shebang. */
export const SCRIPT_HEAD_BYTES = 256;

const SHELLS = new Set(['sh', 'bash', 'dash', 'ksh', 'zsh']);

/**
 * A shell takes a BOM or a CR for part of a word, so it is given the script's text without them.
 * Here `$0` is the script and `$@` the shell. A clean copy of the file would not do, because
 * scripts find their neighbours by `$0`.
 */
const RUN_CLEANED_TEXT = String.raw`sed "$(printf '1s/^\357\273\277//;s/\r$//')" "$0" > /tmp/.script && exec "$@" -c '. /tmp/.script' "$0"`;

/**
 * The command that runs a script by its shebang, else by `sh`, whether or not it is executable.
 * `path` is as the sandbox sees it, and `head` is the script's first bytes.
 */
export function scriptCommand(path: string, head: Uint8Array): [string, ...string[]] {
  const script = path.startsWith('-') ? `./${path}` : path;
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(head);
  if (text.startsWith('\x7fELF')) return [script.includes('/') ? script : `./${script}`];

  const interpreter = readShebang(text) ?? ['sh'];
  const savedOnWindows = text.startsWith('\uFEFF') || text.includes('\r\n');
  const isShell = interpreter.some((word) => SHELLS.has(posix.basename(word)));
  return savedOnWindows && isShell
    ? ['/bin/sh', '-c', RUN_CLEANED_TEXT, script, ...interpreter]
    : [...interpreter, script];
}

/** Splits at every space, where Linux makes one argument, so `env python3 -u` works as meant. */
function readShebang(text: string): [string, ...string[]] | undefined {
  const line = /^\uFEFF?#!([^\r\n\0]*)/.exec(text)?.[1] ?? '';
  const [program, ...words] = line.trim().split(/[ \t]+/);
  if (!program) return undefined;
  // `env -S` does its own splitting, which knows about quotes.
  const forEnv = /^\s*\S*\benv[ \t]+-S[ \t]*(.*["'].*)$/.exec(line)?.[1];
  return forEnv === undefined ? [program, ...words] : [program, '-S', forEnv];
}
