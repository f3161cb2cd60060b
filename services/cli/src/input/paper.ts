import { readFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { decodeText, oneLine, Refusal } from '@replab/contracts';
import { checkFileSize, locate, type GivenPath } from './given-path.ts';
import { withInputs } from './latex-inputs.ts';
import { MAX_PAPER_BYTES, MAX_PAPER_TEXT_BYTES, SHORTEN } from './paper-limits.ts';
import { titleOfLatex, titleOfMarkdown, titleOfText } from './paper-title.ts';
import { readPdf } from './pdf.ts';

const FORMATS = 'Give --paper a PDF, Markdown, LaTeX or text file.';

export interface Paper {
  /** Where the original goes in the repository. Never `LAYOUT.paperText`. */
  readonly path: string;
  /** The original, unchanged. */
  readonly bytes: Uint8Array;
  /** What the agents read: `\n` line endings, no BOM. */
  readonly text: string;
  readonly title: string;
}

type Content = Pick<Paper, 'path' | 'text'> & { readonly title: string | undefined };

/** Reads `--paper`. */
export async function readPaper(file: string): Promise<Paper> {
  if (/^(https?:\/\/|doi:|arxiv:)/i.test(file)) {
    throw new Refusal(
      'bad-input',
      `The paper "${oneLine(file)}" is an address, not a file.`,
      'Download the paper, and give --paper the file.',
    );
  }
  const given = await locate(file, 'The paper', 'Check the path; put one with spaces in quotes.');
  if (given.stats.isDirectory()) {
    throw new Refusal('bad-input', `${given.subject} is a folder.`, FORMATS);
  }
  checkFileSize(given, MAX_PAPER_BYTES, SHORTEN);
  const bytes = await readFile(given.path);
  if (bytes.length === 0) throw empty(given);

  const { name, ext } = parse(given.name);
  const { path, text, title } = await contentOf(given, bytes, ext.toLowerCase());
  return { path, bytes, text, title: oneLine(title ?? '') || oneLine(name) };
}

async function contentOf(given: GivenPath, bytes: Buffer, extension: string): Promise<Content> {
  // The name cannot be trusted: arXiv's downloads end in a number, and a login page in ".pdf".
  const header = bytes.subarray(0, 1024).indexOf('%PDF-');
  if (header === 0 || (header > 0 && extension === '.pdf')) {
    return { path: 'paper/paper.pdf', ...(await readPdf(bytes, given.subject)) };
  }
  if (extension === '.pdf') {
    const isPage = /<(!doctype )?html/i.test(bytes.toString('latin1', 0, 1024));
    throw new Refusal(
      'bad-input',
      `${given.subject} is ${isPage ? 'a web page, ' : ''}not a PDF.`,
      'Download it again, and check that it opens in a PDF viewer.',
    );
  }

  const text = textOf(given, bytes);
  if (['.md', '.markdown', '.rmd', '.qmd'].includes(extension)) {
    return { path: 'paper/paper.md', text, title: titleOfMarkdown(text) };
  }
  if (['.tex', '.latex', '.ltx'].includes(extension)) {
    const whole = await withInputs(text, given);
    return { path: 'paper/paper.tex', text: whole, title: titleOfLatex(whole) };
  }
  return { path: 'paper/original.txt', text, title: titleOfText(text) };
}

function textOf(given: GivenPath, bytes: Buffer): string {
  if (isBinary(bytes)) {
    throw new Refusal(
      'bad-input',
      `${given.subject} is neither a PDF nor plain text.`,
      `${FORMATS} Export a word processor's file as PDF; unpack an archive first.`,
    );
  }
  checkFileSize(given, MAX_PAPER_TEXT_BYTES, SHORTEN);
  const text = plainText(bytes);
  if (text.trim() === '') throw empty(given);
  return text;
}

function plainText(bytes: Buffer): string {
  return stripVTControlCharacters(decodeText(bytes));
}

/** Text saved from a PDF has a stray control character for some symbols; a binary file has many. */
function isBinary(bytes: Buffer): boolean {
  const start = plainText(bytes.subarray(0, 8192));
  const controls = start.match(/[^\P{Cc}\s\x80-\x9F]/gu)?.length ?? 0;
  const isKnownFormat = /^(\{\\rtf|%!PS)/.test(bytes.toString('latin1', 0, 5));
  return isKnownFormat || start.includes('\0\0') || controls > Math.max(1, start.length / 50);
}

function empty(given: GivenPath): Refusal {
  return new Refusal('bad-input', `${given.subject} is empty.`, 'Save or download it again.');
}
