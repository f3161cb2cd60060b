/**
 * Why replab would not or could not do something. The blame decides the exit status or HTTP
 * status, which only the edges know about.
 */
const BLAME_BY_CODE = {
  'bad-usage': 'input',
  'bad-input': 'input',
  'bad-settings': 'input',
  'not-found': 'input',
  'name-taken': 'input',
  'wrong-state': 'input',
  'too-large': 'input',
  'holds-secret': 'input',
  unsupported: 'input',
  'needs-token': 'input',
  'cross-site': 'input',
  'too-many': 'input',
  'machine-lacks': 'machine',
  'lab-unreachable': 'machine',
  'no-streams': 'machine',
  denied: 'machine',
  'cluster-unreachable': 'machine',
  'cluster-login': 'machine',
  'cluster-fault': 'machine',
  'github-fault': 'machine',
  'newer-format': 'machine',
  'damaged-log': 'work',
  'stale-claim': 'work',
  'work-failed': 'work',
} as const;

export type RefusalCode = keyof typeof BLAME_BY_CODE;
export type Blame = (typeof BLAME_BY_CODE)[RefusalCode];

/** An expected failure. The message says what is wrong, the remedy what to do about it. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly remedy: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  get blame(): Blame {
    return BLAME_BY_CODE[this.code];
  }
}

export function isRefusal(error: unknown, code: RefusalCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

/** For `catch`: a refusal is given as a value, and any other error is thrown again. */
export function onlyRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

/** Any thrown value as a sentence or two, with the remedy when it has one. */
export function explain(error: unknown): string {
  if (error instanceof Refusal) return `${error.message} ${error.remedy}`;
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}

/** For `catch`: a system error with one of these codes gives undefined, and any other is thrown again. */
export function unlessCode(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(errorCode(error) ?? '')) throw error;
    return undefined;
  };
}
