import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { literal } from './markdown.mjs';
import { read } from './session.mjs';

export const ANSWER =
  'Received and put on record. A script cannot act on free text, so nothing was changed in reply.';

/** What the human said at checkpoints since the Advisor's last session, as the brief quotes it. */
function newDecisions() {
  const sections = read('/session/brief.md').split(/^## /m);
  const section = sections.find((text) => text.startsWith('What the human decided')) ?? '';
  return [...section.matchAll(/^([^>\n].*):\n\n((?:>.*\n?)+)/gm)].map(([, about, quoted = '']) => ({
    source: about ?? '',
    text: quoted.replace(/^> ?/gm, ''),
  }));
}

/**
 * New decisions, and the comments that no other document of the Advisor's has acknowledged.
 * @param {string} document The one being written, whose earlier text is about to go.
 */
export function openComments(document) {
  const answered = [...filesIn('plan'), ...filesIn('reviews')]
    .filter((path) => path.endsWith('.md') && path !== document)
    .map(read)
    .join('\n');
  const comments = filesIn('comments')
    .filter((path) => !answered.includes(`\`${path}\``))
    .map((path) => ({ source: path, text: read(path).replaceAll('\r', '').slice(0, 2000) }));
  return [...newDecisions(), ...comments];
}

/** @param {string} document */
export function answersToComments(document) {
  const answers = openComments(document).flatMap(({ source, text }) => [
    `From the human, \`${source}\`:`,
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
