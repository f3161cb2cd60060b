/** A cell's options, with their values as text. knitr's, Quarto's and MyST's share one map. */
export type Options = ReadonlyMap<string, string>;

/** What stands after the opening of a fence. */
export interface Info {
  /** A `chunk` is Quarto's or R Markdown's, or else a MyST directive other than `code-cell`. */
  readonly kind: 'plain' | 'chunk' | 'code-cell' | 'notebook';
  /** In lower case. */
  readonly hint: string;
  readonly options: Options;
  /** What follows `repro:`. */
  readonly mark: string | undefined;
}

const MAX_INFO_LENGTH = 2000;
const MARK = /(?<![^\s,{}])repro: ?("[^"]+"|[^\s,{}]+)/i;
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)\s*=\s*("(?:\\.|[^"\\])*"|'[^']*'|[^\s,}]*)/g;

export function readInfo(whole: string): Info {
  const clipped = whole.slice(0, MAX_INFO_LENGTH);
  const marked = MARK.exec(clipped.replace(ASSIGNMENT, ''))?.[1];
  const info = (marked === undefined ? clipped : clipped.replace(MARK, '')).trim();
  const options = assignments(info);
  const common = { options, mark: marked === undefined ? undefined : unquote(marked) };
  const [, name, rest = ''] = /^\{\s*([a-z][\w:+-]*)(.*)$/is.exec(info) ?? [];
  if (name?.toLowerCase() === 'code-cell') {
    return { ...common, kind: 'code-cell', hint: firstWord(rest.replace('}', '')) };
  }
  if (name !== undefined) {
    const label = /^[\s,]+("[^"]*"|'[^']*'|[^,}=]+)\s*[,}]/.exec(rest.replace(ASSIGNMENT, ''))?.[1];
    if (label?.trim() && !options.has('label')) options.set('label', unquote(label));
    return { ...common, kind: 'chunk', hint: (options.get('engine') ?? name).toLowerCase() };
  }
  // Pandoc's attributes, as in {#name .python}. In {{python}}, Quarto shows a chunk without running it.
  const attributes = info.startsWith('{') ? info.replace(ASSIGNMENT, '') : undefined;
  const id = /[{\s]#([^\s}]+)/.exec(attributes ?? '')?.[1];
  if (id !== undefined) options.set('label', id);
  const word = attributes === undefined ? info : (/[{\s]\.(\S+)/.exec(attributes)?.[1] ?? '');
  return { ...common, kind: 'plain', hint: firstWord(word).replace(/^language-/, '') };
}

/** `eval=FALSE, fig.cap="a, b"`. */
export function assignments(text: string): Map<string, string> {
  const found = [...text.slice(0, MAX_INFO_LENGTH).matchAll(ASSIGNMENT)];
  return new Map(found.map(([, key = '', value = '']) => [key, unquote(value)]));
}

/** What the first lines of a block say of it, and how many they are. */
export interface Header {
  readonly options: Options;
  readonly mark: string | undefined;
  readonly length: number;
}

const COMMENT_MARK = /^\s*(?:#\|?|\/\/\|?)\s*repro:\s*(\S+)\s*$/i;
const COMMENT_OPTION = /^(?:#|\/\/) ?\| ?/;

export function readHeader(lines: readonly string[], kind: Info['kind']): Header {
  const optionLines: string[] = [];
  let mark: string | undefined;
  let length = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line.trim() === '') continue;
    const marked = COMMENT_MARK.exec(line)?.[1];
    if (marked !== undefined) mark = mark?.toLowerCase() === 'skip' ? mark : unquote(marked);
    else if (COMMENT_OPTION.test(line)) optionLines.push(line.replace(COMMENT_OPTION, ''));
    else if (kind !== 'code-cell') break;
    else if (/^\s*:[\w-]+:/.test(line)) optionLines.push(line.trimStart().slice(1));
    else if (line.trimEnd() === '---') {
      const end = lines.findIndex((other, index) => index > at && other.trimEnd() === '---');
      if (end < 0) break;
      for (const option of lines.slice(at + 1, end)) optionLines.push(option);
      at = end;
    } else break;
    length = at + 1;
  }
  // These must be a block's first line, so a mark can only follow them.
  if (/^(?:#!|%%(?:bash|sh|time|capture|R)\b)/.test(lines[length] ?? '')) {
    mark ??= COMMENT_MARK.exec(lines[length + 1] ?? '')?.[1];
  }
  return { options: readOptionLines(optionLines), mark, length };
}

/** Line by line, so that a caption that is not valid YAML does not hide an `eval: false`. */
function readOptionLines(lines: readonly string[]): Options {
  const options = new Map<string, string>();
  let key = '';
  for (const whole of lines) {
    const line = whole.slice(0, MAX_INFO_LENGTH).replace(/\s#.*/, '');
    const [, name, value = ''] = /^ ?([\w.-]+) ?:(.*)/.exec(line) ?? [];
    if (name !== undefined) options.set((key = name), unquote(value));
    else if (/^[\w.]+\s*=/.test(line)) assignments(line).forEach((v, k) => options.set(k, v));
    else options.set(key, `${options.get(key) ?? ''} ${line}`);
  }
  return options;
}

/** True or false as R or YAML writes it. */
export function truthOf(value: string | undefined): boolean | undefined {
  if (/^(?:t|true|yes)$/i.test(value?.trim() ?? '')) return true;
  return /^(?:f|false|no)$/i.test(value?.trim() ?? '') ? false : undefined;
}

function firstWord(text: string): string {
  return (/^\.?(\w[\w+#.-]*)/.exec(text.trim())?.[1] ?? '').toLowerCase();
}

function unquote(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/, '$2');
}
