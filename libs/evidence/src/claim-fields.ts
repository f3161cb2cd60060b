import { EvidenceLevel, isTreePath, LAYOUT, oneLine, ownerOf } from '@replab/contracts';
import { z } from 'zod';
import { readPrinted } from './printed-number.ts';

export const MAX_CLAIMS = 50;
const MAX_SEEDS = 30;
const MAX_INPUTS = 20;
const MAX_ORDERED = 20;
const MAX_SETTINGS = 10;
const MAX_REASON_LENGTH = 300;
const MAX_STATEMENT_LENGTH = 1000;
const MAX_FIELD_LENGTH = 200;

/** How an input names what setup.sh has downloaded. */
export const SCRATCH = '$REPLAB_SCRATCH';

const quote = (text: string) => `"${oneLine(text, 60)}"`;

/** One message for a missing field, another for a value of the wrong type. */
const wanting = (what: string) => ({
  error: ({ input }: { input: unknown }) =>
    input === undefined ? `is missing; give ${what}` : `must be ${what}`,
});

const text = (what: string, maxLength = MAX_FIELD_LENGTH) =>
  z
    .string(wanting(`${what}, in quotes`))
    .trim()
    .max(maxLength, { error: `is longer than ${maxLength} characters; shorten it`, abort: true });

const filled = (what: string, maxLength?: number) =>
  text(what, maxLength).min(1, { error: `is empty; give ${what}`, abort: true });

const PRINTABLE = [/^\P{Cc}*$/u, { error: 'holds a control character; remove it' }] as const;

/** Turns a function that words a value's fault, if it has one, into a check. */
function unless<Value>(faultOf: (value: Value) => string | undefined) {
  return (value: Value, context: z.RefinementCtx) => {
    const message = faultOf(value);
    if (message !== undefined) context.addIssue({ code: 'custom', message, continue: false });
  };
}

function numberFault(printed: string | number | boolean): string | undefined {
  if (typeof printed === 'boolean' || readPrinted(printed)) return undefined;
  const given = String(printed);
  if (/[<>≤≥]/.test(given)) return `${quote(given)} is a bound; give at_least or at_most a number`;
  if (/±|\+\/?-|\\pm/.test(given)) return `${quote(given)} holds a margin; move that to tolerance`;
  if (/\d,\d/.test(given)) {
    return `${quote(given)} is ambiguous; write decimals with a point, and no other comma`;
  }
  return `${quote(given)} is not a number; write one with no unit, like "-0.0456", "71.9%" or "1.2e-3"`;
}

const numberOrText = (what: string) => z.union([z.string(), z.number()], wanting(what));
const printedNumber = numberOrText('a number').superRefine(unless(numberFault));

const path = (what: string, { alsoJobs = false } = {}) =>
  filled(what)
    .transform((typed) => typed.replace(/^(\.\/)+|(?<=.)\/$/g, ''))
    .transform((typed) => typed.replace(/^(\$\{REPLAB_SCRATCH\}|\/scratch)(?=\/|$)/, () => SCRATCH))
    .superRefine(
      unless((typed) =>
        isTreePath(alsoJobs ? typed.replace(/^\/(?=jobs(\/|$))/, '') : typed)
          ? undefined
          : `${quote(typed)} is not a path inside the project; write it like "results/fit.json"`,
      ),
    );

function outputFault(output: string): string | undefined {
  const scripts: string[] = [LAYOUT.reproduce, LAYOUT.setup];
  return ownerOf(output) === 'ra' && !scripts.includes(output.toLowerCase())
    ? undefined
    : `${quote(output)} is not a file that reproduce.sh may write; choose one under results/`;
}

/** People put quotes around these too, and mean the same. */
function unquoted(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return /^(true|false)$/i.test(value.trim()) ? /true/i.test(value) : value;
}

export const ToleranceFields = z.strictObject(
  { abs: printedNumber.optional(), rel: printedNumber.optional() },
  wanting('a table, like { rel = 0.01 } or { abs = 0.5 }'),
);

function settingsFault(set: Record<string, string>): string | undefined {
  const names = Object.keys(set);
  if (names.length === 0 || names.length > MAX_SETTINGS) {
    return `must hold 1 to ${MAX_SETTINGS} variables, like { TRAIN_STEPS = 0 }`;
  }
  const unfit = names.find((name) => !/^[A-Za-z]\w{0,63}$/.test(name));
  if (unfit !== undefined) return `has ${quote(unfit)}; name a variable, like TRAIN_STEPS`;
  const taken = names.find((name) => /^((REPLAB|SLURM|LD)_.*|PATH|HOME)$/.test(name));
  return taken && `has ${taken}, which is the lab's; choose a variable that the code reads`;
}

const settingValue = z
  .union([z.string(), z.number(), z.boolean()], wanting('text or a number'))
  .transform(String)
  .pipe(text('a value').regex(...PRINTABLE));

export const ControlFields = z.strictObject(
  {
    set: z
      .record(z.string(), settingValue, wanting('a table, like { TRAIN_STEPS = 0 }'))
      .superRefine(unless(settingsFault))
      // Their order in the file must not count as a change to a frozen claim.
      .transform((set) => Object.fromEntries(Object.entries(set).sort()))
      .optional(),
    waive: filled('the reason why no control can apply', MAX_REASON_LENGTH)
      .transform((reason) => oneLine(reason, MAX_REASON_LENGTH))
      .optional(),
  },
  wanting('a table, like { set = { TRAIN_STEPS = 0 } } or { waive = "the reason" }'),
);

const keyPart = (what: string) => filled(what).regex(...PRINTABLE);

const seeds = wanting(`a whole number from 1 to ${MAX_SEEDS}`);

/** Each field of a `[[claim]]` table, taken alone. Every message reads on from the field's name. */
export const ClaimFields = z.strictObject(
  {
    id: filled('a short name').regex(/^[A-Za-z0-9][\w.-]{0,63}$/, {
      error: 'must be at most 64 letters, digits, dots, dashes or underscores, like "beta-logit"',
    }),
    statement: filled('the claim as a sentence', MAX_STATEMENT_LENGTH).transform((statement) =>
      oneLine(statement, MAX_STATEMENT_LENGTH),
    ),
    source: text('a place in the paper')
      .transform((source) => oneLine(source, MAX_FIELD_LENGTH))
      .default(''),
    expected: z
      .preprocess(
        unquoted,
        z
          .union([z.string(), z.number(), z.boolean()], wanting('a number, true or false'))
          .superRefine(unless(numberFault)),
      )
      .optional(),
    at_least: printedNumber.optional(),
    at_most: printedNumber.optional(),
    tolerance: ToleranceFields.optional(),
    unit: z.literal('fraction', wanting('"fraction", or left out')).optional(),
    headline: z.preprocess(unquoted, z.boolean(wanting('true or false'))).default(false),
    seeds: z.int(seeds).min(1, seeds).max(MAX_SEEDS, seeds).default(1),
    evidence: z
      .enum(EvidenceLevel.options, wanting('"rerun", "cluster" or "jobs"'))
      .default('rerun'),
    output: path('the JSON file that reproduce.sh writes').superRefine(unless(outputFault)),
    key: keyPart('the place of the value in the output, like "logit.beta"'),
    order: z
      .array(keyPart('a name'), wanting('a list of names, greatest first'))
      .min(2, 'needs two names or more, greatest first')
      .max(MAX_ORDERED, `lists more than ${MAX_ORDERED} names; split the claim`)
      .optional(),
    control: ControlFields.optional(),
    inputs: z
      .preprocess(
        (inputs) => (typeof inputs === 'string' ? [inputs] : inputs),
        z
          .array(
            path('a path', { alsoJobs: true }),
            wanting('a list of paths, like ["data/counts.csv"]'),
          )
          .max(MAX_INPUTS, `lists more than ${MAX_INPUTS} paths; name their folder instead`),
      )
      .default([]),
  },
  wanting('a table that starts with a line [[claim]]'),
);
export type ClaimFields = z.infer<typeof ClaimFields>;

/** The names of an ordering may stand at the output's top level. */
export const OrderingFields = ClaimFields.extend({ key: ClaimFields.shape.key.default('') });

/** A claim in an audit's manifest is about one run, and about whatever that run prints or writes. */
export const AuditClaimFields = ClaimFields.omit({ order: true, control: true }).extend({
  statement: ClaimFields.shape.statement.default(''),
  seeds: z.literal(1, wanting('1 in an audit; leave it out')).default(1),
  evidence: z.literal('rerun', wanting('"rerun" in an audit; leave it out')).default('rerun'),
  output: z.preprocess(
    (typed) => (typeof typed === 'string' ? typed.replaceAll('\\', '/') : typed),
    path('the name of a block or of a file'),
  ),
  key: ClaimFields.shape.key.default(''),
});
