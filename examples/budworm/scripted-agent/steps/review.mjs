// The Advisor runs nothing: it holds a report against the workplan.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { answersToComments } from '../comments.mjs';
import { rowOf, table, writeDocument } from '../markdown.mjs';
import { MODEL_TITLES } from '../results.mjs';
import { attempt, phase, read } from '../session.mjs';

/** @typedef {import('../session.mjs').Outcome} Outcome */
/** @typedef {{ asked: string, found: string, met: boolean }} Check */

export const APPROVED = '**Approved.**';

/** @type {Record<string, (report: string) => Check[]>} */
const CHECKS = {
  data: (report) =>
    ['Counts', 'Published estimates'].map((label) => {
      const [rows = 'no', found = 'None'] = rowOf(report, label);
      return {
        asked: `${label}: every row stands in the paper`,
        found: `${found} of ${rows} rows`,
        met: found === rows,
      };
    }),

  fit: (report) => {
    const needed = Number(/at least\s+(\d+)\s+starting/.exec(read('plan/workplan.md'))?.[1]);
    return MODEL_TITLES.map(([, title]) => {
      const [starts = '0', converged = '0', gap] = rowOf(report, title);
      const spread = Number(converged) > 1 ? `, to within ${gap}` : '';
      return {
        asked: `${title}: one maximum from at least ${needed} starting points`,
        found: `Converged from ${converged} of ${starts} tried${spread}`,
        met: Number(converged) >= needed && Number(gap) < 1e-4,
      };
    });
  },

  compare: (report) => {
    const count = /\d+ of \d+ estimates agree/.exec(report)?.[0];
    const figure = /!\[.*\]\((.+)\)/.exec(report)?.[1];
    return [
      { asked: 'A count of agreeing estimates', found: count ?? 'None', met: count !== undefined },
      {
        asked: 'A figure of the fits over the data',
        found: figure === undefined ? 'None' : `\`${join('reports', figure)}\``,
        met: figure !== undefined && existsSync(join('reports', figure)),
      },
    ];
  },

  reproduction: (report) => {
    const met = /holds .*\bfit\.json/.test(report);
    return [{ asked: 'The script writes `fit.json`', found: met ? 'Listed' : 'Not listed', met }];
  },
};

/** @returns {Outcome} */
export function review() {
  const checks = CHECKS[phase]?.(read(`reports/${phase}.md`));
  if (checks === undefined) return escalation();
  const [unmet] = checks.filter(({ met }) => !met);

  const path = `reviews/${phase}.md`;
  writeDocument(path, `Review of phase ${phase}, attempt ${attempt}`, [
    '## Decision',
    unmet === undefined
      ? `${APPROVED} The report shows all that the workplan asks of this phase.`
      : '**Revise.** The report does not show what the workplan asks, and what is not in the ' +
        'report did not happen. Meet each check marked ✗, and report it.',
    '## Checks',
    table(
      ['The workplan asks', 'The report shows', 'Met'],
      checks.map(({ asked, found, met }) => [asked, found, met ? '✓' : '✗']),
    ),
    ...answersToComments(path),
  ]);
  return unmet === undefined
    ? { outcome: 'approve', summary: 'The report shows all that the workplan asks' }
    : { outcome: 'revise', summary: `${unmet.asked}. The report shows: ${unmet.found}` };
}

/** @returns {Outcome} */
export function escalation() {
  const path = `reviews/${phase}.md`;
  const summary = `The phase ${phase} is stuck; check that data/counts.csv is Table 1 of the paper`;
  const earlier = read(path).match(/^## Checks\n\n(\|.*\n)+/m)?.[0] ?? '';
  writeDocument(path, `Escalation of phase ${phase}`, [
    '## Decision',
    `**Ask a human.** A script would only do the same again. ${summary}.`,
    earlier,
    ...answersToComments(path),
  ]);
  return { outcome: 'ask-human', summary };
}
