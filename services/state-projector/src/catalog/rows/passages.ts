import {
  decodeText,
  LAYOUT,
  MAX_DELIVERABLE_BYTES,
  type Blobs,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { sentencesOf } from '@replab/evidence';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Listing } from '@replab/replication-store';
import { publicFiles } from '@replab/replication-store/contents';
import { getTree } from '@replab/workspace';
import type { Passage } from '../search/lexemes.ts';

/** For one replication. */
const READ = { files: 100, fileBytes: MAX_DELIVERABLE_BYTES, bytes: 4 * MAX_DELIVERABLE_BYTES };
/** In the order in which they are read. */
const DOCUMENTS = [
  /^final\/report\.tex$/,
  /^peer-review\/review\.md$/,
  /^plan\/plan\.md$/,
  /^reports\/[^/]+\.md$/,
  /^final\/(?!report\.tex$).*\.tex$/,
];

/** Gives undefined, and notes why, if what it reads is lost or damaged. */
export type Attempt = <Value>(read: () => Promise<Value>) => Promise<Value | undefined>;

/** The texts by which a replication is found, besides its name, title and tags. */
export async function passagesOf(
  lab: Lab,
  state: Replication,
  listing: Listing | undefined,
  attempt: Attempt,
): Promise<Passage[]> {
  const { blobs } = lab.bus;
  const tree: Tree = (await attempt(() => getTree(blobs, state.tree))) ?? new Map();
  const isWithheld = await withholding(lab, state.name, tree, listing, attempt);
  const texts = await documentsIn(blobs, tree, attempt);
  const latex = [...texts].filter(([path]) => path.endsWith('.tex'));
  // A macro's words are printed in other files than the one that defines it.
  const isReportWithheld = latex.some(([path]) => isWithheld(path));
  const sources = new Map(latex.map(([path, text]) => [path, withoutAccents(text)]));
  const report = sentencesOf(sources, () => undefined).map(({ text }) => text);
  return [
    { text: state.scope },
    ...state.claims.map(({ id, statement, source }) => ({
      text: `${statement} ${source} ${id}`,
      isWithheld: isWithheld(LAYOUT.claims),
    })),
    { text: report.join(' ').replace(/\[(citation|ref)\]/g, ''), isWithheld: isReportWithheld },
    ...[...texts]
      .filter(([path]) => path.endsWith('.md'))
      .map(([path, text]) => ({ text, isWithheld: isWithheld(path) })),
  ];
}

async function documentsIn(blobs: Blobs, tree: Tree, attempt: Attempt) {
  const files = [...tree].filter(
    ([, { mode, size }]) => mode !== 'symlink' && size <= READ.fileBytes,
  );
  let bytes = 0;
  const chosen = DOCUMENTS.flatMap((pattern) => files.filter(([path]) => pattern.test(path)))
    .slice(0, READ.files)
    .filter(([, { size }]) => (bytes += size) <= READ.bytes);
  const read = async ([path, { digest }]: [string, TreeEntry]) =>
    [path, (await attempt(async () => decodeText(await blobs.get(digest)))) ?? ''] as const;
  return new Map(await Promise.all(chosen.map(read)));
}

/** Tells whether the lab has kept a document from visitors. If that cannot be told, it has. */
async function withholding(
  { store, bus }: Lab,
  name: string,
  tree: Tree,
  listing: Listing | undefined,
  attempt: Attempt,
): Promise<(path: string) => boolean> {
  if (!listing?.withhold.length) return () => false;
  const shown = await attempt(async () =>
    publicFiles(bus.blobs, await store.reader(name).advance(), listing),
  );
  return (path) => {
    const entry = tree.get(path);
    return !shown || (entry !== undefined && !shown.has(entry.digest));
  };
}

/** `B\"orsch` and `Erd\H{o}s` are each one word. */
function withoutAccents(latex: string): string {
  return latex
    .replace(
      /\\\\|\\(?:["'`^~=.]|[cHkruv](?=[{ ])) ?(?:\{\\?([a-zA-Z])\}|\\?([a-zA-Z]))/g,
      (all, braced?: string, bare?: string) => braced ?? bare ?? all,
    )
    .replace(/\\\\|\\(ss|ae|oe|aa|[oOlL])(?![a-zA-Z])(?:\{\}| )?/g, (all, letters?: string) =>
      letters === 'aa' ? 'a' : (letters ?? all),
    );
}
