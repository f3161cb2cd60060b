import { answersToComments } from '../comments.mjs';
import { writeDocument } from '../markdown.mjs';
import { prepared, read, write } from '../session.mjs';
import { APPROVED } from './review.mjs';

/** @typedef {import('../session.mjs').Outcome} Outcome */

/** @returns {Outcome} */
export function plan() {
  const claims = prepared('plan/claims.toml');
  write('plan/claims.toml', claims);
  writeDocument('plan/plan.md', 'Plan: ordinal models of budworm development', [
    prepared('plan/plan.md'),
    ...answersToComments('plan/plan.md'),
  ]);
  const count = claims.split('[[claim]]').length - 1;
  return { outcome: 'done', summary: `Test ${count} claims by refitting three cumulative models` };
}

/** @returns {Outcome} */
export function workplan() {
  const text = prepared('plan/workplan.md');
  const all = [...text.matchAll(/^## Phase `(.+)`: (.+)$/gm)].map(([, id = '', title = '']) => ({
    id,
    title,
  }));
  // The lab runs every phase that is listed, so a second workplan leaves out what was approved.
  const phases = all.filter(({ id }) => !read(`reviews/${id}.md`).includes(`\n${APPROVED}`));
  const summary =
    phases.length === 0
      ? 'Every phase stands as approved, so verify and report again'
      : `Phases to run: ${phases.map(({ id }) => id).join(', ')}`;

  writeDocument('plan/workplan.md', 'Workplan', [
    `${summary}.`,
    text,
    ...answersToComments('plan/workplan.md'),
  ]);
  return { outcome: 'done', summary, phases };
}
