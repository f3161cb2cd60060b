import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { literal } from './markdown.mjs';
import { read } from './session.mjs';

export const ANSWER =
  'Received and put on record. A script cannot act on free text, so nothing was changed in reply.';

/**
 * The comments that no other document of the Advisor's has acknowledged.
 * @param {string} document The one being written, whose earlier text is about to go.
 */
export function openComments(document) {
  const answered = [...filesIn('plan'), ...filesIn('reviews')]
    .filter((path) => path.endsWith('.md') && path !== document)
    .map(read)
    .join('\n');
  return filesIn('comments')
    .filter((path) => !answered.includes(`\`${path}\``))
    .map((path) => ({ path, text: read(path).slice(0, 2000) }));
}

/** @param {string} document */
export function answersToComments(document) {
  const answers = openComments(document).flatMap(({ path, text }) => [
    `From \`${path}\`:`,
    literal(text),
    ANSWER,
  ]);
  return answers.length === 0 ? [] : ['## Answers to comments', ...answers];
}

/** @param {string} folder */
function filesIn(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
    .map((entry) => join(folder, entry.name))
    .sort();
}
