import { AuditFailure, formatBytes, formatCount } from '@replab/contracts';

/** A notebook holds its figures, so it may be far larger than its text. */
export const MAX_PAPER_BYTES = 64 * 1024 ** 2;
export const MAX_MARKDOWN_BYTES = 4 * 1024 ** 2;
export const MAX_CODE_BYTES = 4 * 1024 ** 2;
export const MAX_FRONT_MATTER_BYTES = 64 * 1024;
export const MAX_LINES = 20_000;
export const MAX_BLOCKS = 1000;
export const MAX_CELLS = 10_000;
/** Of one list item or quote. The Markdown parser's time grows with the square of it. */
export const MAX_CONTAINER_LINES = 1000;
export const MAX_CONTAINER_MARKS = 50_000;
export const MAX_CONTAINER_DEPTH = 20;
export const MAX_DIRECTIVE_DEPTH = 6;
export const MAX_JSON_DEPTH = 200;
export const MAX_TAGS = 50;

export const SPLIT = 'Split it into shorter documents.';

export function unreadable(message: string, remedy: string, line?: number): AuditFailure {
  return new AuditFailure({
    mode: 'unreadable-paper',
    message,
    remedy,
    ...(line === undefined ? {} : { line }),
  });
}

export function checkSize(subject: string, bytes: number, maxBytes: number, remedy: string): void {
  if (bytes <= maxBytes) return;
  throw unreadable(`${subject} is larger than the limit of ${formatBytes(maxBytes)}.`, remedy);
}

export function tooMany(things: string, limit: number, line?: number): AuditFailure {
  const message = `The paper has more than the limit of ${formatCount(limit)} ${things}.`;
  return unreadable(message, SPLIT, line);
}

export function tooDeep(things: string, limit: number, line: number): AuditFailure {
  const message = `The paper nests ${things} deeper than the limit of ${limit}.`;
  return unreadable(message, 'Nest them less deeply.', line);
}
