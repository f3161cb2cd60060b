import { MAX_JSON_DEPTH, tooDeep, unreadable } from './limits.ts';

export const RESAVE = 'Repair it or restore it from a copy, then open it in Jupyter and save it.';

export function parseNotebook(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const conflict = text.search(/^<{7} /m);
    if (conflict >= 0) {
      const message = 'The notebook holds an unresolved merge conflict.';
      throw unreadable(message, 'Resolve the conflict.', lineAt(text, conflict));
    }
    const message = error instanceof Error ? error.message : '';
    const position = message.includes('end of JSON')
      ? text.trimEnd().length
      : Number(/at position (\d+)/.exec(message)?.[1]);
    const line = Number.isNaN(position) ? undefined : lineAt(text, position);
    throw unreadable('The notebook is not valid JSON.', RESAVE, line);
  }
}

function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = 0; at < position; at++) if (text[at] === '\n') line++;
  return line;
}

const SOURCE_PATH = /^(?:worksheets\/\d+\/)?cells\/\d+\/(?:source|input)(?:\/0)?$/;

/**
 * The line at which each cell's source starts, by the cell's path, such as "cells/3". `JSON.parse`
 * keeps no positions.
 */
export function sourceLines(text: string): Map<string, number> {
  const found = new Map<string, number>();
  const path: (string | number)[] = [];
  let line = 1;
  let expectsKey = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    const step = path.at(-1);
    if (character === '\n') line++;
    else if (character === '{' || character === '[') {
      expectsKey = character === '{';
      if (path.push(expectsKey ? '' : 0) > MAX_JSON_DEPTH) {
        throw tooDeep('lists and objects', MAX_JSON_DEPTH, line);
      }
    } else if (character === '}' || character === ']') path.pop();
    else if (character === ',') {
      expectsKey = typeof step === 'string';
      if (typeof step === 'number') path[path.length - 1] = step + 1;
    } else if (character === '"') {
      const start = at + 1;
      for (at = start; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
      if (expectsKey) path[path.length - 1] = text.slice(start, Math.min(at, start + 20));
      expectsKey = false;
      const key = path.at(-1) === 0 ? -2 : -1;
      if (['source', 'input'].includes(String(path.at(key))) && SOURCE_PATH.test(path.join('/'))) {
        found.set(path.slice(0, key).join('/'), line);
      }
    }
  }
  return found;
}
