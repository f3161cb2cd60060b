import { styleText } from 'node:util';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

export type Style = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';

/** A stream, which may be a terminal. */
export type Screen = NodeJS.WritableStream &
  Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'rows'>>;

const WIDEST = 100;
const CLEAR_LINE = '\r\x1b[2K';
/** Latin letters and signs, each of which takes one column. */
const PLAIN = /^[ -~°-ɏ]*$/;

/** In columns. Plain text is measured without the tables of Unicode, which are slow to load. */
export function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : stringWidth(text);
}

/** One output stream. Colour, wrapping and redrawing happen only where it is a terminal. */
export class Output {
  readonly isTerminal: boolean;
  private readonly coloured: boolean;
  private showsPassingLine = false;

  constructor(
    private readonly stream: Screen,
    env: NodeJS.ProcessEnv,
  ) {
    this.isTerminal = stream.isTTY === true && env['TERM'] !== 'dumb';
    this.coloured = this.isTerminal && !env['NO_COLOR'];
  }

  print(...lines: string[]): void {
    this.stream.write(`${this.showsPassingLine ? CLEAR_LINE : ''}${lines.join('\n')}\n`);
    this.showsPassingLine = false;
  }

  /** Resolves once the line has left this process. */
  printed(line: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.stream.write(`${line}\n`, (error) => (error ? reject(error) : resolve()));
    });
  }

  json(value: unknown): void {
    this.print(JSON.stringify(value, null, 2));
  }

  /** Shows a line until the next is written. Elsewhere than on a terminal it shows nothing. */
  passing(line: string): void {
    if (!this.isTerminal) return;
    const [fitting = ''] = wrapAnsi(line, this.width - 1, { wordWrap: false, trim: false }).split(
      '\n',
    );
    this.stream.write(CLEAR_LINE + this.style('dim', fitting));
    this.showsPassingLine = true;
  }

  /** Makes room for a new screenful. */
  clear(): void {
    this.stream.write(this.isTerminal ? '\x1b[H\x1b[2J' : '\n');
  }

  style(style: Style, text: string): string {
    return this.coloured ? styleText(style, text, { validateStream: false }) : text;
  }

  /** `text` after `prefix`, with its later lines indented to match. */
  hang(prefix: string, text: string): string {
    const indent = widthOf(prefix);
    const wrapped = this.isTerminal ? wrapAnsi(text, Math.max(this.width - indent, 20)) : text;
    return (prefix + wrapped.replaceAll('\n', `\n${' '.repeat(indent)}`)).trimEnd();
  }

  /** Rows in columns, of which the last may run over several lines. */
  table(rows: readonly (readonly string[])[], indent = ''): string[] {
    const widest = (column: number) => Math.max(...rows.map((row) => widthOf(row[column] ?? '')));
    const widths = (rows[0] ?? []).map((_, column) => widest(column));
    return rows.map((row) => {
      const padded = row
        .slice(0, -1)
        .map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell) + 2));
      return this.hang(indent + padded.join(''), row.at(-1) ?? '');
    });
  }

  /** In columns. A file or a pipe has no edges. */
  get width(): number {
    return this.isTerminal ? Math.min(this.stream.columns || WIDEST, WIDEST) : Infinity;
  }

  get height(): number {
    return (this.isTerminal && this.stream.rows) || Infinity;
  }
}
