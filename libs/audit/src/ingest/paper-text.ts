import { decodeText } from '@replab/contracts';
import { unreadable } from './limits.ts';

/**
 * A paper's text with `\n` line endings and its characters as they were written. Composing accents
 * would change what a string literal prints, and which file it names.
 */
export function paperText(bytes: Uint8Array): string {
  const decoded = new TextDecoder(unicodeEncoding(bytes)).decode(bytes);
  // Composing takes a time that grows with the square of such a run.
  if (/(?<!\p{M})\p{M}{200}/u.test(decoded)) {
    throw unreadable('The paper has 200 or more accents on one letter.', 'Remove them.');
  }
  const composed = decodeText(bytes);
  if (isBinary(composed, bytes)) {
    throw unreadable(
      'The paper is not a text file.',
      'Audit its source: Markdown, MyST, Quarto, R Markdown or a Jupyter notebook.',
    );
  }
  if (composed.startsWith('version https://git-lfs.github.com/spec/')) {
    throw unreadable('The file only points to a paper kept in Git LFS.', 'Run `git lfs pull`.');
  }
  const written = unixLines(decoded.replace(/^\uFEFF+/, ''));
  // If they differ by more than that, it is Windows-1252, which has no accents to compose.
  return written.normalize('NFC') === composed ? written : composed;
}

function unicodeEncoding([first, second]: Uint8Array): string {
  if (first === 0xff || second === 0) return 'utf-16le';
  return first === 0xfe || first === 0 ? 'utf-16be' : 'utf-8';
}

export function unixLines(text: string): string {
  return text.replace(/\r+\n?/g, (end) => (end.endsWith('\n') ? '\n' : '\n'.repeat(end.length)));
}

function isBinary(text: string, bytes: Uint8Array): boolean {
  if (text.startsWith('%PDF-') || text.includes('\0')) return true;
  // Data that starts with a zero byte has been read as UTF-16, which has a zero in most pairs.
  const start = bytes.subarray(0, 4096);
  if (start.subarray(0, 2).includes(0)) {
    return start.filter((byte) => byte === 0).length < start.length / 20;
  }
  const sample = text.slice(0, 4096);
  return (sample.match(/[^\P{Cc}\t\n\f]/gu) ?? []).length > Math.max(4, sample.length / 20);
}
