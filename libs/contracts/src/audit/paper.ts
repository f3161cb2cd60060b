import { z } from 'zod';

export const Language = z.enum(['python', 'r', 'shell', 'javascript']);
export type Language = z.infer<typeof Language>;

/** A piece of a paper's code that is meant to be run. */
export interface Block {
  /** Of its opening fence, from 1. In a notebook, the line of the file at which its cell's source starts. */
  readonly line: number;
  /** The line of the paper that holds the first line of `code`. The others follow it one for one. */
  readonly codeLine: number;
  /** In a notebook, its place among all the cells, from 1. */
  readonly cell?: number | undefined;
  readonly language: Language;
  readonly name: string | null;
  /** With `\n` line endings, and with any IPython lines as they stand. */
  readonly code: string;
  /** The paper says that it raises an error, as with the tag `raises-exception`. */
  readonly mayFail: boolean;
}

/** What ingesting a paper gives. */
export interface AuditedPaper {
  readonly title: string | null;
  readonly tags: readonly string[];
  readonly blocks: readonly Block[];
  /** A sentence on each thing that was left out and that its author may have meant to run. */
  readonly notes: readonly string[];
}
