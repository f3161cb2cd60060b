import { relative } from 'node:path';
import { oneLine, type AuditRecord, type AuditVerdict, type Problem } from '@replab/contracts';
import type { Style } from '../terminal.ts';

export const VERDICT_STYLES: Record<AuditVerdict, Style> = {
  full: 'green',
  partial: 'yellow',
  'hard-failure': 'red',
  'manifest-error': 'red',
  inconclusive: 'cyan',
  'no-code': 'dim',
};

/** From the working folder, if it lies in that. */
export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return oneLine(near.startsWith('..') ? path : near, 1000);
}

/** "paper.md:12", as editors take it. */
export function placeOf(
  { paper }: Pick<AuditRecord, 'paper'>,
  { file, line }: Pick<Problem, 'file' | 'line'>,
): string {
  const path = file === undefined ? paper : paper.replace(/[^/]*$/, () => file);
  return `${shortPath(path)}${line === undefined ? '' : `:${line}`}`;
}
