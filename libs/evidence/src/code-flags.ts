import { clip, type Claim } from '@replab/contracts';
import { codeLines, type CodeLine } from './code-lines.ts';
import { Exact, readPrinted } from './printed-number.ts';
import { acceptedRange, inOutputUnit } from './target.ts';

type Files = ReadonlyMap<string, string>;

const MAX_SHOWN = 160;
const LITERAL =
  /(?<![\w.])(?:\d[\d_]{0,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eEdD][-+]?\d{1,3})?(?![\d_]|\.\d|[a-zA-Z]{2})/g;

const INTEGER = String.raw`(?:0x[\da-f]+|\d[\d_]*)[lun]{0,3}(?![\w.])`;
const GENERATORS =
  'seed!?|seed_everything|seed_all|seed_from_u64|seedrandom|seedsequence|srand(?:48)?|default_rng|randomstate|' +
  String.raw`random|rng|prngkey|random\.key|mersennetwister|mt19937(?:_64)?(?: \w+)?|pcg64|mulberry32|splitmix\d*|xoshiro\w*|xoroshiro\w*|xorshift\w*|lcg|newsource`;
const FIXED_SEEDS = [
  new RegExp(
    String.raw`(?<!np\.random\.|numpy\.random\.(?=random)|rng\.(?=random))(?:${GENERATORS})\s?\(\s?["']?${INTEGER}["']?\s?[,)]`,
    'i',
  ),
  new RegExp(
    String.raw`(?:np|numpy)\.random\.(?:seed|default_rng|randomstate|seedsequence|pcg64)\(\s?${INTEGER}\s?\)`,
    'i',
  ),
  new RegExp(
    String.raw`(?:(?<![a-z])seed|random_?(?:state|seed))["']?(?:\s?:\s?\w+)?\s{0,9}(?::=|=|<-|:)\s{0,9}${INTEGER}(?!\s?[-+*])`,
    'i',
  ),
  new RegExp(String.raw`(?:--seed|\bset seed) ${INTEGER}`, 'i'),
];

/** Where the code spells out the value that it is meant to compute. */
export function findLiteral(claim: Claim, files: Files): CodeLine | undefined {
  const { expected } = claim;
  const printed =
    typeof expected === 'boolean' || expected === undefined ? undefined : readPrinted(expected);
  // A value of one significant digit is in any program by chance.
  if (!printed || printed.value.sd() < 2) return undefined;
  const { value, step } = inOutputUnit(printed, claim.unit);
  const { low, high } = acceptedRange(claim);
  const size = value.abs();
  const rough = size.toNumber();
  const scales = [1];
  if (printed.percent || claim.unit === 'fraction')
    scales.push(size.eq(printed.value.abs()) && printed.percent ? 100 : 0.01);
  else if (printed.value.sd() > 2 && !size.isInteger() && rough < 100)
    scales.push(rough < 1 ? 0.01 : 100);

  const isExpected = (literal: string) =>
    scales.some((scale) => {
      const digits = literal.replaceAll('_', '').replace(/d/i, 'e');
      if (!(Math.abs(Number(digits) * scale - rough) <= rough)) return false;
      const found = new Exact(digits).times(scale);
      if (found.eq(size)) return true;
      // A wide tolerance holds many innocent constants, so a near value must have more digits.
      const signed = value.isNegative() ? found.neg() : found;
      const longer = found.sd() > printed.value.sd() && found.dp() > step.dp();
      return longer && signed.gte(low) && signed.lte(high);
    });
  return find(files, (code) => (code.match(LITERAL) ?? []).some(isExpected));
}

/** Where the code seeds a random generator with a literal, so that every run draws the same. */
export function findFixedSeed(files: Files): CodeLine | undefined {
  return find(
    files,
    (code) => !code.includes('REPLAB_SEED') && FIXED_SEEDS.some((pattern) => pattern.test(code)),
  );
}

function find(files: Files, matches: (code: string) => boolean): CodeLine | undefined {
  for (const path of [...files.keys()].sort()) {
    const source = files.get(path) ?? '';
    const index = codeLines(path, source).findIndex(matches);
    if (index < 0) continue;
    const text = (source.split(/\r\n?|\n/)[index] ?? '').trim();
    return { path, line: index + 1, text: clip(text, MAX_SHOWN) };
  }
  return undefined;
}
