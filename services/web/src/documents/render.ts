import { decodeText, formatBytes } from '@replab/contracts';
import { h, type VNode } from 'preact';
import { startOf } from '../start-of.ts';
import { MAX_PARSE_MS, MAX_PLAIN_BYTES } from './limits.ts';
import { parseDocument } from './parse-cache.ts';
import { element, note, type Obstacle, type Part } from './parts.ts';
import type { RenderOptions, Surroundings } from './surroundings.ts';
import { plainFile } from './targets.ts';
import { toVNodes } from './to-vnodes.ts';

const REASONS: Record<Obstacle, string> = {
  size: 'it is too large to typeset here',
  time: `typesetting it took more than ${MAX_PARSE_MS / 1000} seconds`,
  memory: 'typesetting it took too much memory',
  nesting: 'its parts or inputs are nested too deeply',
  macros: 'its macros or inputs expand too far',
  syntax: 'its markup could not be read',
  busy: 'the server is busy with other documents',
};

export function isRenderable(path: string): boolean {
  return /\.(md|markdown|tex)$/i.test(path);
}

/** Whatever the document holds, this gives a page. It throws only if the lab itself fails. */
export async function renderDocument(
  path: string,
  surroundings: Surroundings,
  options: RenderOptions,
): Promise<VNode> {
  const children = await toVNodes(await partsOf(path, surroundings), path, surroundings, options);
  return h('div', { class: 'document' }, children) as VNode;
}

async function partsOf(path: string, { files, blobs }: Surroundings): Promise<readonly Part[]> {
  const say = (words: string) => element('p', [note(words)]);
  const entry = plainFile(files, path);
  if (!entry) return [say(`There is no document at ${path}.`)];
  const parsed = await parseDocument(path, files, blobs);
  if ('parts' in parsed) return parsed.parts.length > 0 ? parsed.parts : [say(`${path} is empty.`)];
  const cut =
    entry.size > MAX_PLAIN_BYTES ? ` These are its first ${formatBytes(MAX_PLAIN_BYTES)}.` : '';
  const text = decodeText(await startOf(blobs, entry.digest, MAX_PLAIN_BYTES));
  return [
    say(`This document is shown as it was typed, because ${REASONS[parsed.obstacle]}.${cut}`),
    // The cut may fall within a character.
    element('pre', [cut ? text.replace(/\uFFFD$/, '') : text], { class: 'doc-source' }),
  ];
}
