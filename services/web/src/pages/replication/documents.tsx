import {
  decodeText,
  formatBytes,
  LAYOUT,
  pdfBeside,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import type { Replication } from '@replab/replication';
import { readFile } from '@replab/workspace';
import type { VNode } from 'preact';
import { TO } from '../../addresses.ts';
import { isRenderable, renderDocument, type RenderOptions } from '../../documents/index.ts';
import { typeOfFile } from '../../http/file-types.ts';
import { LIMITS } from '../../limits.ts';
import { Listing, Note } from '../../parts/basics.tsx';
import type { View } from '../../parts/view.ts';
import { startOf } from '../../start-of.ts';

/** The files of a replication that a reader may see, now or as of an event. */
export interface Snapshot {
  readonly name: string;
  readonly files: Tree;
  readonly event?: number | undefined;
}

/** The documents that agents write, in the order in which a newcomer would read them. */
export function documentsOf({ phases }: Replication): Map<string, string> {
  return new Map([
    [LAYOUT.finalReport, 'Final report'],
    [LAYOUT.peerReview, 'Peer review'],
    [LAYOUT.plan, 'Plan'],
    [LAYOUT.workplan, 'Workplan'],
    ...phases.flatMap(
      ({ id, title }) =>
        [
          [LAYOUT.phaseReport(id), `Report: ${title}`],
          [LAYOUT.phaseReview(id), `Review: ${title}`],
        ] as const,
    ),
  ]);
}

/** The address of the PDF beside a document, if the reader may have one. */
export function pdfAddress({ name, files }: Snapshot, document: string): string | undefined {
  const path = pdfBeside(document);
  const pdf = path === document ? undefined : files.get(path);
  return pdf && TO.raw(name, pdf.digest, path);
}

/** A document rendered, a picture shown, or text as it is. */
export async function showFile(
  view: View,
  snapshot: Snapshot,
  path: string,
  options: RenderOptions & { isSource?: boolean },
): Promise<VNode> {
  const { name, files, event } = snapshot;
  const { blobs } = view.lab.bus;
  const entry = files.get(path);
  if (!entry) return <Note>This file is not there, or is not public.</Note>;
  if (entry.mode === 'symlink')
    return (
      <Note>
        A link to <code>{decodeText(await blobs.get(entry.digest))}</code>.
      </Note>
    );
  if (isRenderable(path) && !options.isSource) {
    const linkTo = (other: string) =>
      files.has(other) ? view.href(TO.file(name, other, event)) : undefined;
    const pictureOf = (other: string) => pictureAt(view, snapshot, other);
    return renderDocument(path, { files, blobs, linkTo, pictureOf }, options);
  }
  const picture = await pictureAt(view, snapshot, path);
  return picture ? (
    <img class="picture" src={picture} alt={`The picture in ${path}`} />
  ) : (
    showText(view, entry)
  );
}

async function showText({ lab }: View, { digest, size }: TreeEntry): Promise<VNode> {
  const text = decodeText(await startOf(lab.bus.blobs, digest, LIMITS.shownFileBytes));
  if (text.includes('\0') || text.startsWith('%PDF-')) return <Note>This is not text.</Note>;
  if (size === 0) return <Note>This file is empty.</Note>;
  return (
    <>
      {size > LIMITS.shownFileBytes && (
        <Note>These are its first {formatBytes(LIMITS.shownFileBytes)}.</Note>
      )}
      <Listing text={text} />
    </>
  );
}

/** An SVG file can hold a script. In a data address it has no origin, even if it is opened by itself. */
async function pictureAt(
  { lab, href }: View,
  { name, files }: Snapshot,
  path: string,
): Promise<string | undefined> {
  const entry = files.get(path);
  if (!entry) return undefined;
  if (typeOfFile(path)?.startsWith('image/')) return href(TO.raw(name, entry.digest, path));
  if (!/\.svg$/i.test(path) || entry.size > LIMITS.inlinePictureBytes) return undefined;
  const bytes = await readFile(lab.bus.blobs, files, path);
  return bytes && `data:image/svg+xml;base64,${Buffer.from(bytes).toString('base64')}`;
}
