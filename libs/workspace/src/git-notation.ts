import type { StructuredPatchHunk } from 'diff';

export const GIT_MODES = { file: '100644', executable: '100755', symlink: '120000' } as const;

/** The lines of a diff's header that tell of a file's coming, going or change of mode. */
export function modeLines(from: string | undefined, to: string | undefined): string[] {
  if (!from || !to) return [`${to ? 'new' : 'deleted'} file mode ${to ?? from ?? ''}`];
  return from === to ? [] : [`old mode ${from}`, `new mode ${to}`];
}

export function hunkLines(hunks: readonly StructuredPatchHunk[]): string[] {
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  return hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
}
