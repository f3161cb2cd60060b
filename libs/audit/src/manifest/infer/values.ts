import { explain } from '@replab/contracts';
import { isTable, type Table } from '../source.ts';
import type { Findings } from './findings.ts';

export const tableOf = (value: unknown): Table => (isTable(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value);

/** A file that cannot be parsed is a note: the imports may still tell what is needed. */
export function parsed(found: Findings, path: string, parse: () => unknown): Table {
  try {
    return tableOf(parse());
  } catch (error) {
    found.note(
      `${path} could not be read, so what it lists was left out: ${explain(error).split('\n')[0] ?? ''}`,
    );
    return {};
  }
}
