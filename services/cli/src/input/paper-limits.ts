import { formatBytes, Refusal } from '@replab/contracts';

export const MAX_PAPER_BYTES = 100 * 1024 ** 2;
export const MAX_PAPER_TEXT_BYTES = 8 * 1024 ** 2;
export const MAX_PAPER_PAGES = 1000;
export const MAX_LATEX_INPUTS = 500;

export const SHORTEN = 'Give --paper the main text alone, and --data the supplements.';

/** Refuses a paper whose text has grown to that many bytes, if they are too many. */
export function checkTextSize(subject: string, bytes: number): void {
  if (bytes <= MAX_PAPER_TEXT_BYTES) return;
  const limit = formatBytes(MAX_PAPER_TEXT_BYTES);
  throw new Refusal('too-large', `${subject} has more text than the limit of ${limit}.`, SHORTEN);
}
