import { oneLine, type Digest } from '@replab/contracts';
import type { Replication } from '@replab/replication';
import { digestOf, getTree, measure } from '@replab/workspace';
import { copiesOf, readme, roCrate } from './descriptions.ts';
import { Difference } from './difference.ts';
import { COPIES, PLACES } from './format.ts';
import type { Export } from './open-export.ts';

/**
 * Checks the copies and descriptions, and that the zip holds nothing else but the blobs and keys
 * given. It gives the descriptions that are not in this release's words, and so go unchecked.
 */
export async function checkFiles(
  { manifest, events, blobs, zip }: Export,
  state: Replication,
  cited: { readonly blobs: Iterable<Digest>; readonly keys: Iterable<Digest> },
): Promise<string[]> {
  const differs = (path: string, flaw: string) =>
    new Difference({ kind: 'file', path }, `${oneLine(path)} ${flaw}.`);
  if (manifest.name !== state.name || manifest.events !== events.length) {
    const message = `${PLACES.manifest} gives another name or number of events than the history.`;
    throw new Difference({ kind: 'manifest' }, message);
  }

  const copies = copiesOf(await getTree(blobs, state.tree), manifest.withheld);
  for (const [name, { digest, size }] of copies) {
    const mayBe = (zip.sizeOf(name) ?? size) === size;
    if (mayBe && (await measure(zip.stream(name))).digest === digest) continue;
    throw differs(name, `was changed: it is not the last commit's ${COPIES.get(name) ?? ''}`);
  }

  const reworded = [];
  for (const [name, digest, describe] of [
    [PLACES.readme, manifest.readme, readme],
    [PLACES.crate, manifest.crate, roCrate],
  ] as const) {
    if (digestOf(await zip.read(name)) !== digest) throw differs(name, 'was changed');
    if (digestOf(describe({ state, manifest, copies })) !== digest) reworded.push(name);
  }

  const explained = new Set([
    ...[PLACES.manifest, PLACES.readme, PLACES.crate, ...copies.keys()],
    ...(manifest.public ? [] : [PLACES.bundle]),
    ...events.map((_, index) => PLACES.event(index + 1)),
    ...[...cited.keys].map(PLACES.key),
    ...[...cited.blobs].map(PLACES.blob),
  ]);
  const stray = zip.strays[0] ?? [...zip.names()].find((name) => !explained.has(name));
  if (stray === undefined) return reworded;
  throw differs(stray, 'was added to the zip: nothing in the history accounts for it');
}
