/** A title is looked for this far into a paper. */
const HEAD_CHARACTERS = 50_000;
const MAX_LINE_CHARACTERS = 1000;

const LATEX_ACCENTS = new Map([
  ['`', '\u0300'],
  ["'", '\u0301'],
  ['^', '\u0302'],
  ['~', '\u0303'],
  ['"', '\u0308'],
]);

function headOf(text: string): string {
  const lines = text.slice(0, HEAD_CHARACTERS).split('\n');
  return lines.map((line) => line.slice(0, MAX_LINE_CHARACTERS).trimEnd()).join('\n');
}

/** The first line with a letter in it. */
export function titleOfText(text: string): string | undefined {
  return headOf(text)
    .split('\n')
    .find((line) => /\p{L}/u.test(line));
}

/** The front matter's title, else the first top-level heading, else the first line. */
export function titleOfMarkdown(text: string): string | undefined {
  const head = headOf(text).trimStart();
  const [block = '', frontMatter = ''] = /^---\n(.*?)\n(?:---|\.\.\.)(?:\n|$)/s.exec(head) ?? [];
  const declared = /^title: *(?:[>|][+-]?)?(.*(?:\n +.*)*)/m.exec(frontMatter)?.[1]?.trim();
  if (declared) return declared.replace(/^(["'])(.*)\1$/s, '$2');
  const body = head.slice(block.length).replace(/^(```|~~~).*?^\1|<!--.*?-->/gms, '');
  const heading = /^ {0,3}# .+|^.+(?=\n=+$)/m.exec(body)?.[0].trim() ?? titleOfText(body);
  return heading?.replace(/^#+\s|\s#+$|[*`]/g, '');
}

/** The argument of `\title`, as plain text. */
export function titleOfLatex(text: string): string | undefined {
  const head = headOf(text).replace(/(?<!\\)%.*/g, '');
  const command = /\\(?:icml)?title\s*(?:\[[^\]]*\]\s*)?(?=\{)/.exec(head);
  if (!command) return undefined;
  let title = groupAt(head, command.index + command[0].length);
  for (let aside; (aside = /\\(?:thanks|footnote|label|vspace\*?)(?=\{)/.exec(title));) {
    const start = aside.index + aside[0].length;
    title = title.slice(0, aside.index) + title.slice(start + groupAt(title, start).length);
  }
  return title
    .replace(/\\\\(\[[^\]]*\])?|(?<!\\)~/g, ' ')
    .replace(
      /\\([`'^~"])\{?\\?([a-z])/gi,
      (_, accent: string, letter: string) => letter + (LATEX_ACCENTS.get(accent) ?? ''),
    )
    .replace(/\\(?:text[a-z]+|math[a-z]+|emph|bf\w*|it|sc|em|large|huge)\b/gi, '')
    .replace(/\\(.)|[{}$]/g, '$1')
    .normalize('NFC');
}

/** The group that opens at `start`, with its braces. */
function groupAt(text: string, start: number): string {
  const rest = text.slice(start, start + MAX_LINE_CHARACTERS);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/\\.|[{}]/g)) {
    if (token === '{') depth++;
    if (token === '}' && --depth === 0) return rest.slice(0, index + 1);
  }
  return rest;
}
