import {
  oneLine,
  plural,
  type Claim,
  type ClaimInput,
  type Flag,
  type Measurement,
} from '@replab/contracts';
import { findFixedSeed, findLiteral, type CodeLine } from '@replab/evidence';
import type { Code } from './code.ts';

const STORED_VALUES = /\.(jsonl?|txt|csv|tsv)$/i;
const WHERE_THE_ANSWERS_ARE = /\bpaper\/\w[\w.-]*\.\w+|\bclaims\.toml\b/;

/** Where the code fixes its seed, if it never reads the lab's. */
export function fixedSeed({ all }: Code): string | undefined {
  const found = [...all.values()].some((text) => text.includes('REPLAB_SEED'))
    ? undefined
    : findFixedSeed(all);
  return found && quoted(found);
}

/** What came of a claim's runs. */
export interface Observed {
  readonly inputs: readonly ClaimInput[];
  readonly control: Measurement['control'];
  readonly isConstant: boolean;
  /** How many of the runs with further seeds gave no output. */
  readonly failedSeeds: number;
  /** Its inputs before a review changed them, if one did. */
  readonly approvedInputs: readonly string[] | undefined;
}

/** What a reviewer should look at before believing a value that matches. */
export function flagsFor(claim: Claim, code: Code, observed: Observed): Flag[] {
  const { inputs, control, isConstant, failedSeeds, approvedInputs } = observed;
  // Honest code reads the paper too, to check its data, and keeps results in files of its own.
  const hasPassed = control?.outcome === 'passed';
  const reader = hasPassed ? undefined : [...code.own].find(([, text]) => readsAnswers(text));
  const searched = [...code.own].filter(([path]) => !hasPassed || !STORED_VALUES.test(path));
  const literal = findLiteral(claim, new Map(searched));
  const named = (wanted: (input: ClaimInput) => boolean | undefined) =>
    oneLine(inputs.flatMap((input) => (wanted(input) ? input.path : [])).join(', '));
  const altered = named((input) => input.altered);
  const own = named((input) => !input.altered && input.supplier === 'assistant');
  const absent = named((input) => !input.altered && input.supplier === 'nobody');
  const details = {
    literal: literal && `The expected value stands in the Assistant's code, at ${quoted(literal)}`,
    'reads-paper': reader && `${oneLine(reader[0])} names the paper or the claims file.`,
    'altered-input': altered && `The Assistant has changed what the human supplied: ${altered}.`,
    'own-input': own && `The Assistant supplied ${own} itself.`,
    'absent-input': absent && `The lab found nothing at ${absent}.`,
    'corrected-inputs':
      control?.outcome === 'uncontrolled' &&
      approvedInputs &&
      `It is uncontrolled since a review changed its inputs from ${oneLine(approvedInputs.join(', '))}.`,
    'failed-seeds':
      failedSeeds > 0 && `With ${plural(failedSeeds, 'other seed')} it gave no output.`,
    'same-for-all-seeds':
      claim.seeds > 1 &&
      isConstant &&
      typeof claim.expected !== 'boolean' &&
      `All ${claim.seeds} seeds gave the very same value.`,
  };
  return Object.entries(details).flatMap(([kind, detail]) => (detail ? { kind, detail } : []));
}

function readsAnswers(text: string): boolean {
  return WHERE_THE_ANSWERS_ARE.test(text.replace(/^[ \t]*(#|\/\/|%|\/?\*).*$/gm, ''));
}

function quoted({ path, line, text }: CodeLine): string {
  return `${oneLine(path, 100)}:${line}: ${oneLine(text, 100)}`;
}
