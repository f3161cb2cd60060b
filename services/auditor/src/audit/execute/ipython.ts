const SHELL = '__replab_shell__()';

const TARGET = String.raw`[\p{L}_(\[*][\p{L}\p{N}_.,*()\[\]'" \t]*`;
const ESCAPE = new RegExp(String.raw`^(\s*)(${TARGET}=\s*)?(!!?|%(?=[%A-Za-z_]))(.*)$`, 'su');
const HELP = /^(\s*)(?:\?{1,2}\s*[\w.*%]+|%{0,2}[\w.*]+\?{1,2})\s*(?:#.*)?$/;
const BARE_INSTALL = /^(\s*)(?:pip3?|conda|mamba) install\s/;
const TIMING = /^(?:time|timeit|prun)(?:\s+|$)(?:-[nrpls]\s*\w+\s+|-[tcqo]+(?:\s+|$))*/;

/** JSON's strings are Python's too. */
const call = (method: string, ...words: string[]) =>
  `${SHELL}.${method}(${words.map((word) => JSON.stringify(word)).join(', ')})`;

/** Plain Python for a notebook's cell, with every line where it was. */
export function withoutIPython(code: string): string {
  const lines = dedent(code.split('\n'));
  const plain: string[] = [];
  const scanner = new Scanner();
  let mayBeCellMagic = true;

  while (plain.length < lines.length) {
    const at = plain.length;
    let line = lines[at] ?? '';
    const cellMagic = mayBeCellMagic ? /^%%(\w+)\s*(.*)$/.exec(line) : null;
    if (cellMagic) {
      const [, name = '', rest = ''] = cellMagic;
      if (name === 'capture') plain.push(call('capture', rest));
      // What follows the options of %%timeit is its set-up.
      else if (TIMING.test(name)) plain.push(`${name} ${rest} `.replace(TIMING, '').trim());
      else {
        const body = lines.slice(at + 1).map((text) => `${text}\n`);
        plain.push(call('run_cell_magic', name, rest, body.join('')), ...body.map(() => ''));
      }
      continue;
    }
    mayBeCellMagic &&= /^\s*(#|$)/.test(line);

    let joined = 0;
    if (scanner.betweenStatements) {
      if (isEscape(line) || BARE_INSTALL.test(line)) {
        while (line.endsWith('\\') && at + joined + 1 < lines.length) {
          line = `${line.slice(0, -1)} ${lines[at + ++joined] ?? ''}`;
        }
      }
      line = statement(line);
    }
    scanner.read(line);
    plain.push(line, ...Array<string>(joined).fill(''));
  }
  return plain.join('\n');
}

/** IPython takes the first line's indentation off the whole cell. */
function dedent(lines: string[]): string[] {
  const indent = /^[ \t]*/.exec(lines.find((line) => !/^\s*(#|$)/.test(line)) ?? '')?.[0] ?? '';
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}

/** In `f(a, "b = !c")` the sign is no escape. */
function isEscape(line: string): boolean {
  const match = ESCAPE.exec(line);
  return match !== null && new Scanner().read(match[2] ?? '').betweenStatements;
}

function statement(line: string): string {
  const idle = HELP.exec(line) ?? BARE_INSTALL.exec(line);
  if (idle) return `${idle[1] ?? ''}pass`;
  if (!isEscape(line)) return line;

  const [, indent = '', target = '', sign, rest = ''] = ESCAPE.exec(line) ?? [];
  const start = indent + target;
  if (sign !== '%') return start + call(target || sign === '!!' ? 'getoutput' : 'system', rest);
  // What is timed runs once, in place, and no time is printed.
  if (TIMING.test(rest) && !(target && rest.startsWith('timeit'))) {
    return statement(start + (rest.replace(TIMING, '') || 'None'));
  }
  const [, name = '', words = ''] = /^(\S*)\s*(.*)$/s.exec(rest) ?? [];
  return start + call('run_line_magic', name, words);
}

/** Follows Python's strings, brackets and backslashes from line to line. */
class Scanner {
  private quote = '';
  private depth = 0;
  private continued = false;

  get betweenStatements(): boolean {
    return this.quote === '' && this.depth === 0 && !this.continued;
  }

  read(line: string): this {
    this.continued = false;
    for (let at = 0; at < line.length; at++) {
      const character = line.charAt(at);
      if (character === '\\') this.continued = ++at === line.length;
      else if (this.quote) {
        if (!line.startsWith(this.quote, at)) continue;
        at += this.quote.length - 1;
        this.quote = '';
      } else if (character === '#') break;
      else if (character === '"' || character === "'") {
        this.quote = line.startsWith(character.repeat(3), at) ? character.repeat(3) : character;
        at += this.quote.length - 1;
      } else if ('([{'.includes(character)) this.depth++;
      else if (')]}'.includes(character)) this.depth = Math.max(this.depth - 1, 0);
    }
    if (this.quote.length === 1 && !this.continued) this.quote = '';
    return this;
  }
}
