import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  changedPaths,
  explain,
  isDocument,
  isRefusal,
  LAYOUT,
  pdfBeside,
  type PathProblem,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { agentName, type Replication } from '@replab/replication';
import { checkout, putFile } from '@replab/workspace';
import { INSTANCE } from './instance.ts';
import type { Lab } from './lab.ts';

export interface Pdfs {
  /** A PDF that could not be made anew is removed, so that none is older than its source. */
  readonly changes: Map<string, TreeEntry | null>;
  readonly unrendered: PathProblem[];
}

export interface PdfRequest {
  readonly state: Replication;
  readonly before: Tree;
  readonly after: Tree;
  readonly key: string;
  readonly signal?: AbortSignal;
}

const MAX_DOCUMENTS = 12;

/** Brings the PDFs up to date with the documents that changed between two trees. */
export async function renderPdfs(lab: Lab, request: PdfRequest): Promise<Pdfs> {
  const { before, after, signal } = request;
  // The report also rests on its bibliography and on whatever else lies beside it.
  const touched = changedPaths(before, after).map((path) =>
    path.startsWith('final/') ? LAYOUT.finalReport : path,
  );
  const changed = [...new Set(touched.filter(isDocument))];
  const changes: Pdfs['changes'] = new Map(changed.map((path) => [pdfBeside(path), null]));
  const wanted = lab.settings.documents.pdf ? changed.filter((path) => after.has(path)) : [];
  const unrendered = wanted.slice(MAX_DOCUMENTS, MAX_DOCUMENTS + 1).map((path) => ({
    path,
    reason: `At most ${MAX_DOCUMENTS} documents are rendered at once; this and later ones were not.`,
  }));
  if (wanted.length === 0) return { changes, unrendered };

  const documents = wanted.slice(0, MAX_DOCUMENTS);
  const results = await render(lab, request, documents).catch((error: unknown) => {
    if (!isRefusal(error, 'machine-lacks')) throw error;
    return documents.map((document) => ({ document, problem: explain(error) }));
  });
  signal?.throwIfAborted();
  for (const { document, ...result } of results) {
    if ('pdf' in result) changes.set(pdfBeside(document), await putFile(lab.bus.blobs, result.pdf));
    else unrendered.push({ path: document, reason: result.problem });
  }
  return { changes, unrendered };
}

async function render(lab: Lab, { state, after, key, signal }: PdfRequest, documents: string[]) {
  const { Renderer } = await import('@replab/documents');
  const renderer = new Renderer(await lab.sandbox());
  return lab.inWorkFolder(`${key}-pdf`, async (work) => {
    const [folder, scratch] = [join(work, 'project'), join(work, 'scratch')];
    await checkout(lab.bus.blobs, new Map([...after].filter(mayBeShown)), folder);
    await mkdir(scratch);
    return renderer.render({
      ...{ folder, scratch, signal },
      documents,
      key: `${key}-pdf`,
      owner: INSTANCE,
      time: new Date(),
      footer: `${state.name} · agent: ${agentName(state)}`,
    });
  });
}

/** Data and the authors' code can be huge, and a document takes only pictures from them. */
function mayBeShown([path]: [string, TreeEntry]): boolean {
  return !/^(data|upstream)\//.test(path) || /\.(png|jpe?g|pdf|svg)$/i.test(path);
}
