import { posix } from 'node:path';

/** How much of a script `scriptCommand` needs. Linux reads no further for a shebang. */
export const SCRIPT_HEAD_BYTES = 256;

const SHELLS = new Set(['sh', 'bash', 'dash', 'ksh', 'zsh']);

/**
 * A shell takes a BOM or a CR for part of a word, so it is given the script's text without them.
 * Here `$0` is the script. Running a clean copy of the file would not do, because scripts find their
 * neighbours by `$0` or BASH_SOURCE. bash takes the latter from its environment, and must not hand it
 * on to other scripts.
 */
const RUN_CLEANED_TEXT = [
  '[ -z "${BASH-}" ] || export -n BASH_SOURCE',
  String.raw`eval "$(sed "$(printf '1s/^\357\273\277//;s/\r$//')" "$0")"`,
].join('; ');

/** Node's CommonJS loader rejects a shebang that follows a BOM. */
const NODE_SKIPS_BOM = `--import=data:text/javascript,${encodeURIComponent(
  String.raw`import { Module } from 'node:module';
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (text, ...rest) {
    return compile.call(this, text.replace(/^\uFEFF/, ''), ...rest);
  };`,
)}`;

/**
 * The command that runs a script by its shebang, else by `sh`, whether or not it is executable.
 * `path` is as the sandbox sees it, and `head` is the script's first bytes.
 */
export function scriptCommand(path: string, head: Uint8Array): [string, ...string[]] {
  const script = path.startsWith('-') ? `./${path}` : path;
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(head);
  if (text.startsWith('\x7fELF')) return [script.includes('/') ? script : `./${script}`];

  const interpreter = readShebang(text) ?? ['sh'];
  const names = interpreter.map((word) => posix.basename(word));
  const hasBom = text.startsWith('\uFEFF');
  if ((hasBom || text.includes('\r\n')) && names.some((name) => SHELLS.has(name))) {
    const forBash = names.includes('bash') ? [`BASH_SOURCE=${script}`] : [];
    return ['env', ...forBash, ...interpreter, '-c', RUN_CLEANED_TEXT, script];
  }
  return [...interpreter, ...(hasBom && names.includes('node') ? [NODE_SKIPS_BOM] : []), script];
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
