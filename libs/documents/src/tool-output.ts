import { oneLine } from '@replab/contracts';
import { LIMITS } from './limits.ts';

/** Where the sandbox sees the cleaned copy of a LaTeX source. */
const SOURCE_IN_SANDBOX = '/render/source.tex';

/** The first error in a TeX log, with the file, line and text at which TeX met it. */
export function firstLatexError(log: string, document: string): string | undefined {
  const error = /^(?:(\S[^:\n]*\.\w+):(\d+): |! )(.+)$/m.exec(log);
  if (error === null) return undefined;
  const [, , , message = ''] = error;
  const rest = log.slice(error.index);

  // A missing file is announced with no place; the emergency stop that follows has one.
  const [, file, line] = /^(\S[^:\n]*\.\w+):(\d+): /m.exec(rest) ?? [];
  const [, before, after = ''] = /^l\.\d+ (.*)\n(.*)/m.exec(rest) ?? [];
  // The lines of the LaTeX that Pandoc made would mean nothing to the author of the Markdown.
  const place =
    file === undefined || document.endsWith('.md')
      ? document
      : `${nameForAuthor(file, document)}, line ${line ?? ''}`;
  const near = oneLine(`${before ?? ''}${after.trim()}`.replaceAll('^^M', ''), 160);
  return `${oneLine(`${place}: ${message}`, 300)}${near === '' ? '' : `\nNear: ${near}`}`;
}

function nameForAuthor(file: string, document: string): string {
  if (file === SOURCE_IN_SANDBOX) return document;
  if (file.endsWith('.bbl')) return `the bibliography of ${document}`;
  if (file.startsWith('./')) return document.replace(/[^/]*$/, () => file.slice(2));
  return file.replace(/^\/project\//, '').replace(/^\/.*\//, '');
}

const WARNINGS: readonly (readonly [RegExp, string])[] = [
  [/^replab warning: (.+)$/, '$1'],
  [/^Missing character: There is no (.+?) in font.*$/, 'The character $1 is left out.'],
  [/^.*Warning: Citation [`'](.+?)' .*undefined.*$/, 'The citation "$1" has no entry.'],
  [/^.*Warning: Reference [`'](.+?)' .*undefined.*$/, 'The reference "$1" has no label.'],
  [/^(.*)---line (\d+) of file (.+\.bib)$/, 'BibTeX could not read line $2 of $3. $1'],
  [/^I couldn't open (?:database|style) file (.+)$/, 'BibTeX could not find $1.'],
  [/^Overfull \\hbox \((?:[5-9]\d|\d{3,})\.\d+pt too wide\).*$/, 'Something runs past the margin.'],
];

/** What the tools said that a reader of the PDF should know, once each. */
export function warningsIn(output: string): string[] {
  const found = new Set<string>();
  for (const line of output.split('\n')) {
    const start = line.slice(0, 1000);
    const rule = WARNINGS.find(([pattern]) => pattern.test(start));
    if (rule !== undefined) found.add(oneLine(start.replace(...rule), 300));
  }
  const all = [...found];
  if (all.length <= LIMITS.warnings) return all;
  return [...all.slice(0, LIMITS.warnings - 1), `And ${all.length - LIMITS.warnings + 1} more.`];
}
