import {
  AuditFailure,
  decodeText,
  encodeText,
  nearest,
  oneLine,
  parseToml,
  Refusal,
} from '@replab/contracts';
import { ParseError, parseTOML, type AST } from 'toml-eslint-parser';

export type KeyPath = readonly (string | number)[];
export type Table = Record<string, unknown>;

/** Past this `parseToml` refuses, so nothing is spent on such a file. */
const MAX_REPAIRED_BYTES = 256 * 1024;
const MAX_KEY_PARTS = 32;

/** A string or a comment, or else a version with two points and no quotes. */
const TOKEN =
  /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|#.*|'[^'\n]*'?|"(?:[^"\\\n]|\\.)*"?|(?<== {0,9})v?\d+\.\d+\.\d[\w.+-]*/g;
const WINDOWS_PATH = /^"[^"\\]+(?:\\(?!u[\da-fA-F]{4})[^"\\]+)+"$/;

export function isTable(value: unknown): value is Table {
  return (
    typeof value === 'object' &&
    value !== null &&
    !Array.isArray(value) &&
    !('getTime' in value && typeof value.getTime === 'function')
  );
}

/** A manifest's values, with the line and the spelling of each. */
export class Source {
  readonly root: Table;
  private readonly lines: readonly string[];
  private readonly places = new Map<string, { line: number; number?: string }>();
  private readonly dotted = new Set<string>();

  constructor(
    private readonly file: string,
    bytes: Uint8Array,
  ) {
    const tooLarge = bytes.length > MAX_REPAIRED_BYTES;
    const typed = decodeText(tooLarge ? bytes.subarray(0, 200) : bytes);
    this.lines = typed.split('\n');
    const text = repair(typed);
    try {
      this.root = parseToml(tooLarge ? bytes : encodeText(text), file);
      // Whatever `parseToml` forgives in pasted text must not stop the search for lines.
      const plain = text
        .replace(/^```(toml)? *$/gim, '')
        .replace(/^\p{Zs}*(?:[\w.-]+\p{Zs}*=\p{Zs}*)?/gmu, (start) => start.replace(/\s/g, ' '));
      for (const node of parseTOML(plain, { tomlVersion: '1.1' }).body[0].body)
        this.locate([], node);
    } catch (error) {
      if (error instanceof ParseError) {
        const message = `${file}, line ${error.lineNumber}, is not valid TOML (${error.message}).`;
        throw this.failure(error.lineNumber, message, 'Correct that line.');
      }
      if (!(error instanceof Refusal)) throw error;
      const line = isTable(error.cause) ? Number(error.cause['line']) : 1;
      throw this.failure(line, error.message, error.remedy);
    }
  }

  /** A string, or a number as it was typed: 3.10 is not 3.1. */
  text(path: KeyPath, value: unknown): string | undefined {
    if (typeof value === 'number') return this.places.get(idOf(path))?.number;
    return typeof value === 'string' ? value : undefined;
  }

  /** Whether a table is there only because a key has a point in it. */
  isDotted(path: KeyPath): boolean {
    return this.dotted.has(idOf(path));
  }

  /** `fault` reads on from the key's name. */
  refuse(path: KeyPath, fault: string, remedy: string): AuditFailure {
    const key = oneLine(path.filter((part) => typeof part === 'string').join('.'), 120);
    return this.refuseAt(path, `${key} ${fault}`, remedy);
  }

  refuseAt(path: KeyPath, sentence: string, remedy: string): AuditFailure {
    const line = this.lineOf(path);
    return this.failure(line, `${this.file}, line ${line}: ${sentence}.`, remedy);
  }

  refuseUnknown(path: KeyPath, known: readonly string[], hint?: string): AuditFailure {
    const meant = hint ?? nearest(String(path.at(-1)), known);
    const remedy =
      meant === undefined
        ? `Remove it, or use one of: ${known.join(', ')}.`
        : `Did you mean "${meant}"?`;
    return this.refuse(path, 'is not a key that a manifest has', remedy);
  }

  /** The line of the key, or else of the nearest table around it. */
  private lineOf(path: KeyPath): number {
    if (path.length === 0) return 1;
    return this.places.get(idOf(path))?.line ?? this.lineOf(path.slice(0, -1));
  }

  private failure(line: number, message: string, remedy: string): AuditFailure {
    const excerpt = oneLine(this.lines[line - 1] ?? '');
    return new AuditFailure({
      mode: 'malformed-manifest',
      message,
      remedy,
      file: this.file,
      line,
      excerpt,
    });
  }

  private locate(
    parent: KeyPath,
    node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode,
  ): void {
    const path = [...parent, ...keysOf(node)];
    const { line } = node.loc.start;
    if (path.length > MAX_KEY_PARTS) {
      const message = `${this.file}, line ${line}: a key has more than ${MAX_KEY_PARTS} parts.`;
      throw this.failure(line, message, 'Shorten it.');
    }
    for (let length = 1; length <= path.length; length++) {
      const id = idOf(path.slice(0, length));
      if (!this.places.has(id)) this.places.set(id, { line });
      if (length > parent.length && length < path.length) this.dotted.add(id);
    }
    if (node.type === 'TOMLKeyValue') this.locate(path, node.value);
    else if (node.type === 'TOMLArray')
      node.elements.forEach((element, index) => this.locate([...path, index], element));
    else if (node.type !== 'TOMLValue') for (const pair of node.body) this.locate(path, pair);
    else if ('number' in node) this.places.set(idOf(path), { line, number: node.number });
  }
}

const idOf = (path: KeyPath) => JSON.stringify(path.map(String));

function keysOf(node: AST.TOMLNode): KeyPath {
  if (node.type === 'TOMLTable') return node.resolvedKey;
  if (node.type !== 'TOMLKeyValue') return [];
  return node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value));
}

/** Quotes `3.11.7`, and keeps "data\train.csv" from holding a tab. Lines keep their numbers. */
function repair(text: string): string {
  return text.replace(TOKEN, (token, at: number) => {
    if (/^[v\d]/.test(token)) return `"${token}"`;
    const isProse = /\b(statement|source|key)\s*=\s*$/.test(text.slice(Math.max(0, at - 40), at));
    return !isProse && WINDOWS_PATH.test(token) ? token.replaceAll('\\', '\\\\') : token;
  });
}
