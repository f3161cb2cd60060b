import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import { decodeText, plural, Refusal } from '@replab/contracts';
import type { GivenPath } from './given-path.ts';
import { checkTextSize, MAX_LATEX_INPUTS } from './paper-limits.ts';

/** Escapes and comments are matched too, so that a command inside a comment is passed over. */
const INPUT = /\\[\\%]|%.*|\\(?:input|include|subfile)\s*\{([^{}\n]{1,255})\}/g;

/**
 * A LaTeX paper's text with the files it inputs put in their places. Only `.tex` files in the
 * paper's own folder are read; any other command stays as it is.
 */
export async function withInputs(text: string, paper: GivenPath): Promise<string> {
  const folder = dirname(paper.path);
  let bytes = paper.stats.size;
  let inputs = 0;

  async function expand(source: string, open: readonly string[]): Promise<string> {
    let result = '';
    let end = 0;
    for (const { 0: command, 1: name, index } of source.matchAll(INPUT)) {
      if (name === undefined) continue;
      if (++inputs > MAX_LATEX_INPUTS) throw tooManyInputs(paper);
      const file = await find(folder, name.trim());
      if (!file || open.includes(file.path)) continue;
      checkTextSize(paper.subject, (bytes += file.size));
      const inner = await expand(decodeText(await readFile(file.path)), [...open, file.path]);
      result += source.slice(end, index) + inner;
      end = index + command.length;
    }
    return result + source.slice(end);
  }
  return expand(text, [paper.path]);
}

async function find(folder: string, name: string) {
  const wanted = resolve(folder, name.endsWith('.tex') ? name : `${name}.tex`);
  const path = await realpath(wanted).catch(() => undefined);
  if (!path?.startsWith(folder + sep)) return undefined;
  const stats = await stat(path);
  return stats.isFile() ? { path, size: stats.size } : undefined;
}

function tooManyInputs(paper: GivenPath): Refusal {
  return new Refusal(
    'too-large',
    `${paper.subject} inputs more than the limit of ${plural(MAX_LATEX_INPUTS, 'file')}.`,
    'Give --paper its PDF instead.',
  );
}
