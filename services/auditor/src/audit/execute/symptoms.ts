import type { FailureMode, Language } from '@replab/contracts';

export interface Cause {
  readonly mode: Extract<
    FailureMode,
    `missing-${string}` | `needs-${string}` | 'syntax-error' | 'runtime-error' | 'out-of-memory'
  >;
  /** The module or command that is missing, and the manifest's table for it. */
  readonly name?: string | undefined;
  readonly table?: string | undefined;
}

type Symptom = readonly [mode: Cause['mode'], signs: RegExp, table?: string];

const anyOf = (...signs: RegExp[]) => new RegExp(signs.map(({ source }) => source).join('|'));

const NO_NETWORK = anyOf(
  /failure in name resolution|Name or service not known|Network is unreachable/,
  /(?:[Cc]ould not|[Cc]ouldn't|unable to) resolve (?:host|proxy)|cannot open URL/,
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|[Tt]unnel (?:connection )?failed|from proxy after CONNECT/,
);

/** The first that fits is the cause. */
const SYMPTOMS: readonly Symptom[] = [
  ['runtime-error', /^UsageError: .*magic/],
  // JSON.parse throws a SyntaxError too.
  ['syntax-error', /^(?:Syntax|Indentation|Tab)Error\b(?!.*JSON)/],
  ['out-of-memory', /\bMemoryError\b|cannot allocate (?:vector|memory)|Cannot allocate memory/],
  ['out-of-memory', /heap out of memory|buffer allocation failed|CUDA out of memory|bad_alloc/],
  ['missing-package', /No module named '?([\w.]+)/, 'packages'],
  ['missing-package', /Missing optional dependency '([^']+)'/, 'packages'],
  ['missing-package', /there is no package called [‘']([^’']+)/, 'r_packages'],
  ['missing-package', /Cannot find (?:module|package) '([^./][^']*)'/, 'npm_packages'],
  ['missing-package', /(\S+): command not found/, 'conda_packages'],
  ['needs-input', /EOF when reading a line|^EOFError$|cannot be used non-interactively/],
  ['needs-input', /^`(?:\w+=\S* )*read\b[^<]*` ended with status 1/],
  ['needs-network', NO_NETWORK],
  ['missing-file', /FileNotFoundError|No such file or directory|ENOENT|Cannot find module/],
  ['missing-file', /(?:[Ff]ile|[Pp]ath|')\S* .*does not exist|^OSError: .* not found\.$/],
];

/** An error such as these only passes on a failure that was explained on standard error. */
const SECOND_HAND =
  /ended with status|non-zero exit status|Command failed|cannot open|was ended by|fetch failed/;

export function recognise(language: Language, message: string, stderr: string): Cause | undefined {
  const texts = SECOND_HAND.test(message) ? [message, stderr] : [message];
  for (const text of texts) {
    for (const [mode, signs, table] of SYMPTOMS) {
      const match = signs.exec(text);
      if (match) return { mode, name: match[1], table };
    }
  }
  // Libraries wrap the system's error in their own, and the traceback shows both.
  const isWrapped = language === 'python' && /above exception/.test(stderr);
  return isWrapped && NO_NETWORK.test(stderr) ? { mode: 'needs-network' } : undefined;
}
