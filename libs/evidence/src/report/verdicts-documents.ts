import { LAYOUT, oneLine } from '@replab/contracts';
import {
  controlOf,
  controlWords,
  EVIDENCE_WORDS,
  headlinesFirst,
  inputsWords,
  intervalWords,
  inWords,
  judgedClaims,
  type Judged,
} from './claim-words.ts';
import {
  claimEdits,
  deviationWords,
  EDIT_HEADS,
  editCells,
  type Deviations,
} from './deviations.ts';
import { tallyWords, type Verdicts } from './verdicts.ts';
import { describeTarget, formatMeasured } from '../target.ts';

const MAX_FILES_LISTED = 1000;

/** The text of `evidence/verdicts.json`. What the lab found stands apart from a claim's own `control` and `inputs`. */
export function verdictsJson(verdicts: Verdicts): string {
  const { result, tree, deviations } = verdicts;
  const claims = judgedClaims(verdicts).map(([claim, measurement]) => {
    const { measured, verdict, reason, interval, inputs = [], flags = [] } = measurement;
    const control = controlOf(measurement);
    return {
      ...{ ...claim, measured, verdict, reason, interval },
      control_outcome: control?.outcome ?? null,
      control_reason: control?.reason ?? null,
      suppliers: inputs,
      flags,
    };
  });
  const listed = deviations && {
    claims: claimEdits(deviations.claims),
    code: deviations.code && {
      revision: deviations.code.revision,
      count: deviations.code.files.length,
      files: deviations.code.files.slice(0, MAX_FILES_LISTED),
    },
    data: { count: deviations.data.length, files: deviations.data.slice(0, MAX_FILES_LISTED) },
  };
  return `${JSON.stringify({ result, tree, claims, deviations: listed }, null, 2)}\n`;
}

/** The text of `evidence/verdicts.md`. */
export function verdictsMarkdown(verdicts: Verdicts & { readonly name: string }): string {
  const judged = headlinesFirst(judgedClaims(verdicts));
  const blocks = [
    `# Verdicts: ${asText(verdicts.name)}`,
    `**Result: ${inWords(verdicts.result)}.** ${tallyWords(judged)}`,
    'These verdicts come from the lab, not from an agent. It runs `reproduce.sh` afresh, and ' +
      'compares each value with its target in `plan/claims.toml`. ' +
      `The files were those of tree \`${verdicts.tree.slice(0, 12)}\`.`,
    table(['Claim', 'Target', 'Measured', 'Verdict', 'Evidence'], judged.map(rowOf)),
    '## The claims',
    ...judged.flatMap(paragraphsOf),
    ...(verdicts.deviations ? deviationsOf(verdicts.deviations) : []),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function rowOf(judged: Judged): string[] {
  const [claim, measurement] = judged;
  const interval = intervalWords(judged);
  const control = controlOf(measurement);
  const emphasis = control?.outcome === 'passed' ? '' : '**';
  return [
    asText(claim.id) + (claim.headline ? ' (headline)' : ''),
    asText(describeTarget(claim)),
    formatMeasured(claim, measurement) + (interval ? ` (${interval})` : ''),
    inWords(measurement.verdict),
    EVIDENCE_WORDS[claim.evidence] +
      (control ? `, ${emphasis}${controlWords(measurement)}${emphasis}` : ''),
  ];
}

function paragraphsOf(judged: Judged): string[] {
  const [claim, measurement] = judged;
  const { verdict, reason, flags = [] } = measurement;
  const statement = asText(claim.statement.replace(/\.$/, ''));
  const source = claim.source ? ` (${asText(claim.source)})` : '';
  const control = controlOf(measurement);
  return [
    `**${asText(claim.id)}: ${inWords(verdict)}.** ${statement}${source}. ${asText(reason)}`,
    list([
      ...(control ? [`Control: ${control.outcome}. ${control.reason}`] : []),
      `Inputs: ${inputsWords(judged)}.`,
      ...flags.map(({ detail }) => `Flag: ${detail}`),
    ]),
  ];
}

function deviationsOf(deviations: Deviations): string[] {
  const words = deviationWords(deviations, LAYOUT.upstreamDiff);
  const edits = words.edits.map((edit) => editCells(edit).map(asText));
  return [
    '## Deviations',
    words.claims,
    table(EDIT_HEADS, edits),
    words.data,
    list(words.dataFiles),
    asText(words.code),
    list(words.codeFiles),
    words.diffNote,
    words.diff.map((line) => `    ${line}`).join('\n'),
  ];
}

function table(head: readonly string[], rows: readonly string[][]): string {
  const lines = [head, head.map(() => ':--------'), ...rows];
  return rows.length > 0 ? lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n') : '';
}

function list(lines: readonly string[]): string {
  return lines.map((line) => `- ${asText(line)}`).join('\n');
}

/**
 * Anyone's words as plain text in the middle of a line, for CommonMark, GitHub and Pandoc alike:
 * no emphasis, link, image, HTML, citation, maths or raw LaTeX, and no end to a table's cell.
 */
function asText(text: string): string {
  return oneLine(text, 2000).replace(/[\\`*_{}[\]<>#|$~^&@]|:(?=\S)|(?<=www)\.|-(?=-)/gi, '\\$&');
}
