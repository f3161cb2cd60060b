import { LAYOUT, oneLine } from '@replab/contracts';
import { headlinesFirst, inWords, judgedClaims, macroValues, type Judged } from './claim-words.ts';
import { deviationWords, EDIT_HEADS, editCells, type Deviations } from './deviations.ts';
import { verdictPlot } from './latex-plot.ts';
import { LATEX_STYLE } from './latex-style.ts';
import { columns, heading, verdictTable } from './latex-table.ts';
import { asLatex, codeAsLatex, tex, valueAsLatex } from './latex-text.ts';
import type { Verdicts } from './verdicts.ts';

const NO_DEVIATIONS: Deviations = { claims: [], code: null, data: [] };
const VALUE_MACROS = ['measured', 'claimed', 'verdict', 'claimtolerance', 'measuredinterval'];
const DIFF_COLOURS: Record<string, string> = { '+': 'replicated', '-': 'not-replicated' };

/** The text of `evidence/verdicts.tex`, which a report inputs in its preamble. */
export function verdictsLatex(verdicts: Verdicts): string {
  const { result, deviations = NO_DEVIATIONS } = verdicts;
  const judged = headlinesFirst(judgedClaims(verdicts));
  const parts = {
    table: verdictTable(result, judged),
    plot: verdictPlot(judged),
    deviations: deviationsOf(deviations),
  };
  const ids = judged.map(([{ id }]) => id).join(', ');
  return [
    tex`% Written by replab from its verdicts. Input it in the preamble of final/report.tex.
% Values: ${VALUE_MACROS.map((name) => `\\${name}{ID}`).join(' ')} \labresult
% Parts: \labtable \labplot \labdeviations. One that the report leaves out comes at its end.
\ifcsname replab@ids\endcsname\expandafter\endinput\fi
\expandafter\edef\csname replab@catcode\endcsname{\the\catcode64}\makeatletter`,
    LATEX_STYLE,
    tex`\edef\replab@ids{\detokenize{${oneLine(ids.replace(/[^\w., -]/g, '?'), 200).replace('…', '...')}}}`,
    tex`\replab@offer{labresult}{\replab@text{${inWords(result)}}}`,
    ...VALUE_MACROS.map((name) => tex`\replab@offer{${name}}{\replab@get{${name}}}`),
    ...judged.flatMap(valuesOf),
    ...Object.entries(parts).map(
      ([name, latex]) =>
        tex`\replab@offer{lab${name}}{\replab@show{${name}}}\def\replab@${name}{%${'\n' + latex}}`,
    ),
    tex`\catcode64=\replab@catcode\relax`,
    '',
  ].join('\n');
}

/** An id holds no markup but `_`, which an author may or may not escape. */
function valuesOf(judged: Judged): string[] {
  const id = judged[0].id.replace(/[\\{}%#^\s]/g, '');
  return [...new Set([id, id.replaceAll('_', tex`\_`)])].flatMap((spelling) =>
    Object.entries(macroValues(judged)).map(
      ([name, text]) => tex`\replab@set{${name}}{${spelling}}{${valueAsLatex(text)}}`,
    ),
  );
}

function deviationsOf(deviations: Deviations): string {
  const words = deviationWords(deviations, LAYOUT.upstreamDiff);
  const paragraph = (title: string, text: string) =>
    tex`\addvspace{5pt}{\raggedright\textbf{${title}.} ${asLatex(text)}\par}`;
  const list = (lines: readonly string[]) =>
    lines.map((line) => tex`\replab@item{\enspace\textendash}{${asLatex(line)}}`);
  const rows = words.edits.map(
    (edit) =>
      editCells(edit)
        .map((cell) => asLatex(cell))
        .join(' & ') + tex`\\`,
  );
  const table = [
    tex`\LTpre4pt\begin{longtable}{${columns([0.18, 0.12, 0.24, 0.24, 0.22])}}`,
    tex`${heading(EDIT_HEADS)}\endhead\bottomrule\endfoot`,
    rows.join(tex`\addlinespace[3pt]` + '\n'),
    tex`\end{longtable}\addtocounter{table}{-1}`,
  ];
  return [
    tex`\replab@need{${rows.length > 0 ? 9 : 4}\baselineskip}\addvspace{6pt}`,
    tex`{\itshape Recorded by the lab, not by an agent.\par}`,
    paragraph('Claims', words.claims),
    ...(rows.length > 0 ? table : []),
    paragraph('Data', words.data),
    ...list(words.dataFiles),
    paragraph('Code', words.code),
    ...list(words.codeFiles),
    ...(words.diffNote ? [tex`\addvspace{5pt}${words.diffNote}\par\nobreak\vskip3pt`] : []),
    ...words.diff.map(
      (line) => tex`\replab@code{${DIFF_COLOURS[line.charAt(0)] ?? 'quiet'}}{${codeAsLatex(line)}}`,
    ),
  ].join('\n');
}
