import { parseClaims } from '../../libs/evidence/src/index.ts';

/** A `[[claim]]` table. Each value is TOML; an undefined one leaves its field out. */
export function claimToml(fields = {}) {
  const all = {
    id: '"beta"',
    statement: '"It holds"',
    output: '"results/fit.json"',
    key: '"v"',
    ...fields,
  };
  const lines = Object.entries(all).filter(([, value]) => value !== undefined);
  return `[[claim]]\n${lines.map(([key, value]) => `${key} = ${value}\n`).join('')}`;
}

export function claimWith(fields) {
  return parseClaims(Buffer.from(claimToml(fields)))[0];
}
