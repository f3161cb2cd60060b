import type { Dirent } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { errorCode, formatCount, oneLine, Refusal } from '@replab/contracts';
import { type GivenPath, locate } from '../input/given-path.ts';
import { choosePapers } from './documents.ts';

export const LIMITS = { papers: 100_000, entries: 1_000_000, depth: 32 };

const KINDS = 'Markdown, MyST, Quarto or R Markdown file or a Jupyter notebook';
const NAME_ONE = `Name a ${KINDS}, or a folder that holds some.`;
const NARROW = 'Name the folders that hold the papers, a part at a time.';
const TYPESET = /\.(?:pdf|ps|dvi|tex|latex|ltx|rnw|docx?|odt|rtf|pages|epub|html?|pptx?)$/i;
const ARCHIVE = /\.(?:zip|tar|tgz|gz|bz2|xz|zst|7z|rar)$/i;
const SKIPPED =
  /^(?:\.|(?:node_modules|__MACOSX|__pycache__|site-packages|renv|_build|_site|_book|_freeze|_extensions)$)/;
/** What a virtual environment or a conda environment holds, whatever it is called. */
const ENVIRONMENT_SIGNS = ['pyvenv.cfg', 'conda-meta'];

interface Search {
  readonly excluded: ReadonlySet<string>;
  readonly limits: typeof LIMITS;
  readonly papers: Set<string>;
  entries: number;
}

/** The real paths, sorted, of the papers that were named or lie in the folders that were. */
export async function findPapers(
  paths: readonly string[],
  exclude: readonly string[],
  limits = LIMITS,
): Promise<string[]> {
  const excluded = await Promise.all(
    exclude.map((path) => realpath(path).catch(() => resolve(path))),
  );
  const search: Search = { excluded: new Set(excluded), limits, papers: new Set(), entries: 0 };
  const folders: GivenPath[] = [];
  for (const typed of paths) {
    const given = await locate(typed, 'The path', NAME_ONE);
    if (given.stats.isDirectory()) {
      folders.push(given);
      await walk(given.path, 0, search);
    } else {
      checkKind(given);
      add(given.path, search);
    }
  }
  if (search.papers.size > 0) return [...search.papers].sort();
  const only = folders.length === 1 ? folders[0] : undefined;
  const message = only ? `${only.subject} holds no paper.` : 'No paper was found.';
  throw new Refusal('not-found', message, NAME_ONE);
}

function checkKind({ name, subject }: GivenPath): void {
  if (ARCHIVE.test(name)) {
    throw new Refusal(
      'unsupported',
      `${subject} is an archive.`,
      'Unpack it, and name its folder.',
    );
  }
  if (TYPESET.test(name)) {
    const message = `${subject} is not a kind of document whose code can be audited.`;
    throw new Refusal('unsupported', message, `Name its source, if that is a ${KINDS}.`);
  }
}

/** Tells whether the folder holds any paper. */
async function walk(
  folder: string,
  depth: number,
  search: Search,
  onlySubmission = false,
): Promise<boolean> {
  const all = await entriesOf(folder, depth, search);
  if (depth > 0 && all.some(({ name }) => ENVIRONMENT_SIGNS.includes(name))) return false;
  const entries = all.filter(
    ({ name }) => !SKIPPED.test(name) && !search.excluded.has(join(folder, name)),
  );
  // A link is neither a file nor a folder here.
  const files = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const { papers, submission, readme } = choosePapers(files);
  if (onlySubmission && !submission) return false;
  for (const name of papers) add(join(folder, name), search);
  // A stray paper in the folder that was named must not hide the submissions in it.
  if (submission && depth > 0) return true;
  let found = papers.length > 0;
  for (const entry of entries.filter((each) => each.isDirectory())) {
    if (await walk(join(folder, entry.name), depth + 1, search, submission)) found = true;
  }
  if (found || readme === undefined) return found;
  add(join(folder, readme), search);
  return true;
}

async function entriesOf(folder: string, depth: number, search: Search): Promise<Dirent[]> {
  const subject = `The folder "${oneLine(folder)}"`;
  const { limits } = search;
  if (depth > limits.depth) {
    const message = `${subject} is deeper than the limit of ${limits.depth} folders.`;
    throw new Refusal('too-large', message, NARROW);
  }
  const entries = await readdir(folder, { withFileTypes: true }).catch((cause: unknown) => {
    if (!['EACCES', 'EPERM', 'ENOENT'].includes(errorCode(cause) ?? '')) throw cause;
    const remedy = 'Check its permissions, and that its name is in UTF-8.';
    throw new Refusal('bad-input', `${subject} cannot be read.`, remedy, { cause });
  });
  search.entries += entries.length;
  if (search.entries > limits.entries) throw tooMany('files and folders', limits.entries);
  return entries;
}

function add(paper: string, { papers, limits }: Search): void {
  if (papers.add(paper).size > limits.papers) throw tooMany('papers', limits.papers);
}

function tooMany(things: string, limit: number): Refusal {
  const message = `There are more than the limit of ${formatCount(limit)} ${things}.`;
  return new Refusal('too-large', message, NARROW);
}
