import { statSync } from 'node:fs';

/** Tells this copy of replab from any other, and from itself before an upgrade or a build. */
export function thisBuild(): string {
  const program = new URL('resident.js', import.meta.url);
  return `${program.href} ${statSync(program).ctimeMs}`;
}
