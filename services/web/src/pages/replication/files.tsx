import { formatBytes, oneLine, parentsOf, plural, Refusal, type Tree } from '@replab/contracts';
import { TO } from '../../addresses.ts';
import { isRenderable } from '../../documents/index.ts';
import { typeOfFile } from '../../http/file-types.ts';
import { LIMITS } from '../../limits.ts';
import { Link, Note, Table } from '../../parts/basics.tsx';
import { useView, type Page, type View } from '../../parts/view.ts';
import { commitAt, openProject, outlookOf } from '../../reading/project.ts';
import { Verdicts } from './claims.tsx';
import { pdfAddress, showFile, type Snapshot } from './documents.tsx';
import { framed } from './frame.tsx';

/** A file or a folder, now or as of an event. */
export async function filePage(
  view: View,
  name: string,
  typed: string,
  event: number | undefined,
): Promise<Page> {
  const project = await openProject(view, name);
  const path = typed.replace(/\/$/, '');
  const files =
    event === undefined ? project.files : await project.filesOf(commitAt(project, event).tree);
  const snapshot = { name, files, event };
  const entry = files.get(path);
  const inside = entry ? [] : entriesIn(files, path);
  if (!entry && path !== '' && inside.length === 0) {
    throw new Refusal(
      'not-found',
      `${name} has no ${view.member === undefined ? 'public ' : ''}file "${oneLine(path)}".`,
      'Look among its files.',
    );
  }
  const showsVerdicts = event === undefined && isRenderable(path) && project.state.verification;
  const verdicts = showsVerdicts ? (
    <Verdicts name={name} claims={(await outlookOf(view, project)).claims} />
  ) : undefined;
  const pdf = pdfAddress(snapshot, path);
  const hasRaw = entry && (!view.isStatic || typeOfFile(path));
  return framed(
    view,
    project,
    { tab: 'Files', title: path || 'Files', isLive: event === undefined },
    <section class="panel">
      <div class="panel-head">
        <Crumbs snapshot={snapshot} path={path} />
        <span class="meta">
          {event !== undefined && <span>as of event {event}</span>}
          {entry && <span>{formatBytes(entry.size)}</span>}
          {pdf && <Link to={pdf}>PDF</Link>}
          {hasRaw && (
            <Link to={TO.raw(name, entry.digest, path)}>
              {typeOfFile(path) ? 'Open' : 'Download'}
            </Link>
          )}
        </span>
      </div>
      {entry ? (
        await showFile(view, snapshot, path, { topLevel: 3, idPrefix: 'document', verdicts })
      ) : (
        <Folder snapshot={snapshot} inside={inside} />
      )}
      {entry && (
        <p class="legend">
          SHA-256 <code class="digest">{entry.digest}</code>
        </p>
      )}
    </section>,
  );
}

interface Inside {
  readonly path: string;
  readonly isFolder: boolean;
  files: number;
  bytes: number;
}

function entriesIn(files: Tree, folder: string): Inside[] {
  const prefix = folder && `${folder}/`;
  const found = new Map<string, Inside>();
  for (const [whole, { size }] of files) {
    if (!whole.startsWith(prefix)) continue;
    const slash = whole.indexOf('/', prefix.length);
    const path = slash === -1 ? whole : whole.slice(0, slash);
    const known = found.get(path) ?? { path, isFolder: slash !== -1, files: 0, bytes: 0 };
    found.set(path, Object.assign(known, { files: known.files + 1, bytes: known.bytes + size }));
  }
  return [...found.values()].sort((a, b) => Number(b.isFolder) - Number(a.isFolder));
}

function lastName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

function Crumbs({ snapshot: { name, event }, path }: { snapshot: Snapshot; path: string }) {
  if (useView().isStatic || path === '') return <h2 class="path">{path || name}</h2>;
  return (
    <h2 class="path">
      {['', ...parentsOf(path)].map((folder) => (
        <>
          <Link to={TO.file(name, folder, event)}>{lastName(folder) || name}</Link> /{' '}
        </>
      ))}
      {lastName(path)}
    </h2>
  );
}

function Folder({
  snapshot: { name, event },
  inside,
}: {
  snapshot: Snapshot;
  inside: readonly Inside[];
}) {
  const { member } = useView();
  const rows = inside.slice(0, LIMITS.folderEntries).map(({ path, isFolder, files, bytes }) => [
    <Link to={TO.file(name, path, event)}>
      {lastName(path)}
      {isFolder && '/'}
    </Link>,
    isFolder && plural(files, 'file'),
    formatBytes(bytes),
  ]);
  return (
    <>
      {rows.length > 0 && <Table label="Files" heads={['Name', 'Holds', 'Size']} rows={rows} />}
      {inside.length > rows.length && (
        <Note>The list leaves out {plural(inside.length - rows.length, 'more name')}.</Note>
      )}
      {member === undefined && (
        <p class="legend">
          The paper and supplied data are left out, unless the lab has published them.
        </p>
      )}
    </>
  );
}
