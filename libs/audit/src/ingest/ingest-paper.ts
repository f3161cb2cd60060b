import type { AuditedPaper } from '@replab/contracts';
import { checkSize, MAX_MARKDOWN_BYTES, MAX_PAPER_BYTES } from './limits.ts';
import { ingestMarkdown } from './markdown.ts';
import { ingestNotebook } from './notebook.ts';
import { paperText } from './paper-text.ts';

/** A paper's title, tags and the code that is meant to run. Throws `AuditFailure`. */
export function ingestPaper(fileName: string, bytes: Uint8Array): AuditedPaper {
  const remedy = 'Clear its outputs, and keep images and data in files beside it.';
  checkSize('The paper', bytes.length, MAX_PAPER_BYTES, remedy);
  const text = paperText(bytes);
  // A browser may save a notebook as .json or .ipynb.txt.
  const looksLikeNotebook = /^\s*\{\s*"/.test(text) && /"nbformat"\s*:/.test(text);
  if (/\.ipynb$/i.test(fileName) || looksLikeNotebook) return ingestNotebook(text);
  checkSize("The paper's text", text.length, MAX_MARKDOWN_BYTES, remedy);
  return ingestMarkdown(text);
}
