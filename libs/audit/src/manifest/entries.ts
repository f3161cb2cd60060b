import { isTable, type KeyPath, type Source, type Table } from './source.ts';

export interface Entry {
  readonly name: string;
  readonly path: KeyPath;
  readonly value: unknown;
}

export function tableAt(source: Source, name: string): Table {
  const table = source.root[name] ?? {};
  if (isTable(table)) return table;
  throw source.refuse(
    [name],
    'must be a table',
    `Write a line [${name}], and below it a line name = "value" for each entry.`,
  );
}

/**
 * The entries of a table of names. TOML takes `data.table = "1.15.4"` for a table within a table,
 * which is undone here unless `isEntry` knows the inner one for an entry's own fields.
 */
export function entriesOf(
  source: Source,
  table: string,
  limit: number,
  isEntry: (inner: Table) => boolean = () => false,
): Entry[] {
  const flatten = (inner: Table, parent: KeyPath): Entry[] =>
    Object.entries(inner).flatMap(([key, value]) => {
      const path = [...parent, key];
      const isDotted = isTable(value) && source.isDotted(path) && !isEntry(value);
      return isDotted ? flatten(value, path) : [{ name: path.slice(1).join('.'), path, value }];
    });
  const entries = flatten(tableAt(source, table), [table]);
  if (entries.length <= limit) return entries;
  throw source.refuse(
    [table],
    `has ${entries.length} entries; the limit is ${limit}`,
    'Keep those that the paper needs.',
  );
}

/** Reads each entry, and refuses two spellings of one name. */
export function collect<Value>(
  source: Source,
  entries: readonly Entry[],
  read: (entry: Entry) => [string, Value],
  identity = (name: string) => name,
): Record<string, Value> {
  const seen = new Set<string>();
  return Object.fromEntries(
    entries.map((entry) => {
      const pair = read(entry);
      const id = identity(pair[0]);
      if (seen.has(id)) throw source.refuse(entry.path, 'is given twice', 'Keep one of the two.');
      seen.add(id);
      return pair;
    }),
  );
}
