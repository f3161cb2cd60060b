// The final report. Its verdicts come from evidence/, and its numbers from there and from results/.
import { ANSWER, openComments } from '../comments.mjs';
import { escape } from '../latex.mjs';
import * as sections from '../report-sections.mjs';
import { labOutputs, readComparison, readDataCheck, readFits, readVerdicts } from '../results.mjs';
import { prepared, write } from '../session.mjs';

/** @returns {import('../session.mjs').Outcome} */
export function synthesis() {
  // Any of these is missing when a human asks for a report on unfinished work.
  const { result, claims } = readVerdicts() ?? { result: 'not verified', claims: [] };
  const fits = readFits(`${labOutputs()}/results/fit.json`);
  const comparison = readComparison();

  const parts = new Map([
    ['abstract', sections.abstract(result, claims)],
    ['data', sections.data(readDataCheck())],
    ['verdicts', sections.verdicts(claims)],
    ['estimates', fits && comparison ? sections.estimates(fits, comparison) : ''],
    ['original', fits && comparison ? sections.originalStudy(claims, fits, comparison) : ''],
    ['comments', comments()],
  ]);
  write(
    'final/report.tex',
    prepared('final/report.tex').replace(/^% part: (\w+)$/gm, (_, name) => parts.get(name) ?? ''),
  );
  write('final/references.bib', prepared('final/references.bib'));

  const replicated = claims.filter(({ verdict }) => verdict === 'replicated').length;
  return {
    outcome: 'done',
    summary: `Final report: ${replicated} of ${claims.length} claims replicated`,
  };
}

function comments() {
  const answers = openComments('final/report.tex').map(
    ({ source, text }) =>
      String.raw`From the human, \texttt{${escape(source)}}: \begin{quote}${escape(text)}\end{quote} ${ANSWER}`,
  );
  if (answers.length === 0) return '';
  return [String.raw`\section*{Answers to comments}`, ...answers].join('\n\n');
}
