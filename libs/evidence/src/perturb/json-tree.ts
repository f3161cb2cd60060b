import { createScanner } from 'jsonc-parser';
import { MAX_CELLS } from './layout.ts';

const MAX_DEPTH = 64;

export interface JsonNode {
  readonly key: string;
  readonly start: number;
  readonly end: number;
  /** Absent for a number, a string and the like. */
  readonly children: JsonNode[] | undefined;
}

const SCALAR = /^(?:"|-?\d|(?:true|false|null|NaN|Infinity)$)/;

/**
 * The values of a text: one for JSON, one a line for JSON Lines. Python's NaN and Infinity count as
 * values. Undefined when it is not JSON, or is past a limit.
 */
export function parseValues(text: string, from: number): JsonNode[] | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  let [token, start, end, nodes] = ['', from, from, 0];
  const advance = () => {
    scanner.scan();
    [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    token = text.slice(start, end);
  };
  const skip = (wanted: string): boolean => {
    if (token !== wanted) return false;
    advance();
    return true;
  };

  const value = (key: string, depth: number): JsonNode | undefined => {
    if (++nodes > MAX_CELLS) return undefined;
    const opened = start;
    const closer = token === '[' ? ']' : token === '{' ? '}' : undefined;
    const children: JsonNode[] | undefined = closer && [];
    if (children) {
      if (depth >= MAX_DEPTH) return undefined;
      advance();
      while (token !== closer) {
        if (children.length > 0 && !skip(',')) return undefined;
        const name = closer === '}' ? memberName() : '';
        const child = name === undefined ? undefined : value(name, depth + 1);
        if (!child) return undefined;
        children.push(child);
      }
    } else {
      skip('-');
      if (!SCALAR.test(token)) return undefined;
    }
    const node = { key, start: opened, end, children };
    advance();
    return node;
  };
  const memberName = (): string | undefined => {
    if (!token.startsWith('"')) return undefined;
    const name = token.slice(1, -1);
    advance();
    return skip(':') ? name : undefined;
  };

  const values: JsonNode[] = [];
  advance();
  while (start < text.length) {
    const node = value('', 0);
    if (!node) return undefined;
    values.push(node);
  }
  return values;
}
