import {
  oneLine,
  plural,
  Verdict,
  type Claim,
  type Digest,
  type Measurement,
  type Result,
} from '@replab/contracts';
import { notRun } from './measure.ts';
import { describeTarget, formatMeasured } from './target.ts';

export interface Verdicts {
  readonly result: Result;
  /** The files that were verified. */
  readonly tree: Digest;
  readonly claims: readonly Claim[];
  readonly measurements: readonly Measurement[];
}

function pairsOf({ claims, measurements }: Verdicts): [Claim, Measurement][] {
  return claims.map((claim) => [
    claim,
    measurements.find((found) => found.claim === claim.id) ?? notRun(claim, 'It was not measured.'),
  ]);
}

/** The text of `evidence/verdicts.json`. */
export function verdictsJson(verdicts: Verdicts): string {
  const claims = pairsOf(verdicts).map(([claim, { measured, verdict, reason, interval }]) => ({
    ...claim,
    measured,
    verdict,
    reason,
    interval,
  }));
  return `${JSON.stringify({ result: verdicts.result, tree: verdicts.tree, claims }, null, 2)}\n`;
}

/** The text of `evidence/verdicts.md`. */
export function verdictsMarkdown(verdicts: Verdicts & { readonly name: string }): string {
  const pairs = pairsOf(verdicts);
  const tally = Verdict.options.flatMap((verdict) => {
    const count = pairs.filter(([, measurement]) => measurement.verdict === verdict).length;
    return count > 0 ? [`${count} ${inWords(verdict)}`] : [];
  });
  return [
    `# Verdicts: ${asText(verdicts.name)}`,
    `**Result: ${inWords(verdicts.result)}.** Of ${plural(pairs.length, 'claim')}: ${tally.join(', ')}.`,
    'These verdicts come from the lab, not from an agent. It runs `reproduce.sh` in a fresh ' +
      'sandbox with no network and compares each value with its target in `plan/claims.toml`. ' +
      `The files were those of tree \`${verdicts.tree.slice(0, 12)}\`.`,
    [
      '| Claim | Target | Measured | Verdict |',
      '|:----------|:----------|:-------|:--------|',
      ...pairs.map(rowOf),
    ].join('\n'),
    '## The claims',
    `${pairs.map(paragraphOf).join('\n\n')}\n`,
  ].join('\n\n');
}

function rowOf([claim, measurement]: [Claim, Measurement]): string {
  const cells = [
    asText(claim.id) + (claim.headline ? ' (headline)' : ''),
    asText(describeTarget(claim)),
    formatMeasured(claim, measurement),
    inWords(measurement.verdict),
  ];
  return `| ${cells.join(' | ')} |`;
}

function paragraphOf([claim, { verdict, reason }]: [Claim, Measurement]): string {
  const statement = asText(claim.statement.replace(/\.$/, ''));
  const source = claim.source ? ` (${asText(claim.source)})` : '';
  return `**${asText(claim.id)}: ${inWords(verdict)}.** ${statement}${source}. ${asText(reason)}`;
}

function inWords(word: Verdict | Result): string {
  return word.replace('-', ' ');
}

/**
 * Anyone's words as plain text in the middle of a line, for CommonMark, GitHub and Pandoc alike:
 * no emphasis, link, image, HTML, citation, maths or raw LaTeX, and no end to a table's cell.
 */
function asText(text: string): string {
  return oneLine(text, 2000).replace(/[\\`*_{}[\]<>#|$~^&@]|:(?=\S)|(?<=www)\.|-(?=-)/gi, '\\$&');
}
