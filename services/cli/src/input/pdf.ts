import { plural, Refusal } from '@replab/contracts';
import type { getDocumentProxy } from 'unpdf';
import { checkTextSize, MAX_PAPER_PAGES, SHORTEN } from './paper-limits.ts';

/** A scan often carries a line of real text on each page, such as a library's stamp. */
const MIN_DISTINCT_LETTERS_A_PAGE = 20;
/** What programs put in a PDF's title when the author gave none. */
const NO_TITLE = /^(untitled|microsoft word\b|doi:|pii:)|\.(pdf|docx?|dvi|tex|indd|qxd)$|^\S*$/i;

/**
 * A scatter plot drawn with glyphs gives thousands of lines, which would cost an agent tokens. Its
 * dots come out as shapes, or as the letters "l" and "q" that a symbol font keeps them under.
 */
const PLOT_DOTS = /^[ lq\u25A0-\u25FF]+$/;
const MIN_PLOT_LINES = 20;

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Run {
  readonly text: string;
  /** Zero for text that is not upright, such as arXiv's stamp in the margin. */
  readonly height: number;
}

/** A PDF's text, each page under a line that gives its number. `subject` names it in a refusal. */
export async function readPdf(
  bytes: Uint8Array,
  subject: string,
): Promise<{ text: string; title: string }> {
  const { getDocumentProxy } = await import('unpdf');
  let pdf: Pdf | undefined;
  try {
    // The parser takes the bytes it is given for its own, and prints warnings unless told not to.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    const pages = await pagesOf(pdf, subject);
    return {
      text: pages.map((page, index) => `[Page ${index + 1}]\n${page}\n`).join('\n'),
      title: await titleOf(pdf),
    };
  } catch (error) {
    throw error instanceof Refusal ? error : unreadable(subject, error);
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

async function pagesOf(pdf: Pdf, subject: string): Promise<string[]> {
  if (pdf.numPages > MAX_PAPER_PAGES) {
    const counts = `${plural(pdf.numPages, 'page')}; the limit is ${plural(MAX_PAPER_PAGES, 'page')}`;
    throw new Refusal('too-large', `${subject} has ${counts}.`, SHORTEN);
  }
  const pages = [];
  let bytes = 0;
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = tidy((await runsOf(pdf, number)).map(({ text }) => text).join(''));
    checkTextSize(subject, (bytes += Buffer.byteLength(page)));
    pages.push(page);
  }
  const distinctLines = new Set(
    pages
      .join('\n')
      .replace(/[^\p{L}\n]/gu, '')
      .split('\n'),
  );
  if (
    [...distinctLines].join('').length <
    MIN_DISTINCT_LETTERS_A_PAGE * Math.max(pages.length, 1)
  ) {
    throw new Refusal(
      'bad-input',
      `${subject} has next to no text; it is probably a scan.`,
      'Add a text layer with an OCR program such as ocrmypdf, or give --paper the text itself.',
    );
  }
  return pages;
}

async function runsOf(pdf: Pdf, pageNumber: number): Promise<Run[]> {
  const { items } = await (await pdf.getPage(pageNumber)).getTextContent();
  return items
    .filter((item) => 'str' in item)
    .map(({ str, hasEOL, height, transform }) => ({
      text: hasEOL ? `${str}\n` : str,
      height: transform[1] === 0 ? Math.round(height) : 0,
    }));
}

function tidy(page: string): string {
  const lines = page.replace(/[^\P{Cc}\n\t]/gu, ' ').split('\n');
  const words = lines.filter((line) => !PLOT_DOTS.test(line));
  const hasPlot = lines.length - words.length >= MIN_PLOT_LINES;
  return (hasPlot ? words : lines).join('\n').normalize('NFC').trim();
}

/** The title that the PDF declares, else the largest words on its first page. */
async function titleOf(pdf: Pdf): Promise<string> {
  const { info } = await pdf.getMetadata();
  const declared = 'Title' in info && typeof info.Title === 'string' ? info.Title.trim() : '';
  if (!NO_TITLE.test(declared)) return declared;

  const runs = await runsOf(pdf, 1);
  const tallest = runs.reduce(
    (most, { text, height }) => (/\p{L}{3}/u.test(text) ? Math.max(most, height) : most),
    0,
  );
  const start = runs.findIndex(({ height }) => height === tallest);
  const end = runs.findIndex(
    ({ text, height }, index) => index > start && height !== tallest && /\p{L}/u.test(text),
  );
  const title = runs.slice(start, end === -1 ? undefined : end).map(({ text }) => text);
  // With one size for everything, only the first line can be the title.
  return end === -1 ? (title.join('').split('\n')[0] ?? '') : title.join('');
}

function unreadable(subject: string, cause: unknown): Refusal {
  const isLocked = cause instanceof Error && cause.name === 'PasswordException';
  return new Refusal(
    'bad-input',
    `${subject} is ${isLocked ? 'encrypted with a password' : 'a damaged PDF'}.`,
    isLocked
      ? 'Open it with the password, save or print a copy without one, and give --paper that.'
      : 'Download it again, and check that it opens in a PDF viewer.',
    { cause },
  );
}
