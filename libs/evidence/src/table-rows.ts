/** One table for each value of a claim whose `expected` is a table's row, or several rows. */
export function cellsOf(table: unknown): unknown[] {
  if (!isTableOrList(table) || !isTableOrList(table['expected'])) return [table];
  const { expected, id, statement, key = '' } = table;
  const cells = Object.entries(expected);
  // The fields' own checks say what is wrong with these.
  if (typeof id !== 'string' || typeof statement !== 'string' || typeof key !== 'string') {
    return [{ ...table, expected: '0' }];
  }
  if (cells.length === 0) return [table];
  return cells.flatMap(([name, value]) => {
    const isListed = Array.isArray(expected);
    const label = isListed ? String(Number(name) + 1) : name;
    return cellsOf({
      ...table,
      id: `${id.trim()}.${label.replace(/[^\w.-]+/g, '-').replace(/^-|-$/g, '') || placeIn(cells, name)}`,
      statement: `${statement.trim().replace(/\.$/, '')} (${isListed ? 'value ' : ''}${label})`,
      key: isListed ? `${key.trim()}[${name}]` : keyUnder(key.trim(), name),
      expected: value,
    });
  });
}

export function keyUnder(key: string, name: string): string {
  return key ? `${key}.${name}` : name;
}

/** For a column such as "β", whose name gives no id. */
function placeIn(cells: readonly [string, unknown][], name: string): number {
  return cells.findIndex(([other]) => other === name) + 1;
}

function isTableOrList(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]';
}
