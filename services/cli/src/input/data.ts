import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { oneLine, Refusal, type Blobs, type Tree, type TreeEntry } from '@replab/contracts';
import { MAX_FILE_BYTES } from '@replab/workspace';
import { checkFileSize, locate, type GivenPath } from './given-path.ts';
import {
  checkPlace,
  checkTotal,
  holdsNothing,
  notesOnDropped,
  placeUnder,
  storeFile,
  storeFolder,
} from './store-files.ts';

const DATA = 'data';
const REMEDY = 'Give --data a file, or a folder with files in it.';

export interface Data {
  readonly tree: Tree;
  readonly notes: string[];
}

/**
 * Reads every `--data`. A file or folder lands at `data/NAME`, except that a folder which is itself
 * called `data` becomes `data/`. Every path is checked before the first is stored.
 */
export async function readData(blobs: Blobs, paths: readonly string[]): Promise<Data> {
  const sources = await locateAll(paths);
  await refuseClashes(sources);

  const tree = new Map<string, TreeEntry>();
  const notes: string[] = [];
  for (const source of sources) {
    const part = await (source.stats.isFile() ? fromFile : fromFolder)(blobs, source);
    for (const [path, entry] of part.tree) tree.set(path, entry);
    notes.push(...part.notes);
    checkTotal(tree.values());
  }
  return { tree, notes };
}

async function locateAll(paths: readonly string[]): Promise<GivenPath[]> {
  const sources = new Map<string, GivenPath>();
  for (const typed of paths) {
    const source = await locate(typed, 'The data', REMEDY);
    checkPlace(placeOf(source));
    if (source.stats.isFile()) {
      checkFileSize(source, MAX_FILE_BYTES, 'Split it, or say in --scope where to download it.');
    }
    sources.set(`${source.path}\0${source.name}`, source);
  }
  return [...sources.values()];
}

function placeOf({ name, stats }: GivenPath): string {
  return stats.isDirectory() && name === DATA ? DATA : `${DATA}/${name}`;
}

/** Case and the spelling of accents are ignored, as they are on the disks of many who clone. */
async function refuseClashes(sources: readonly GivenPath[]): Promise<void> {
  const taken = new Map<string, { source: GivenPath; path: string }>();
  for (const source of sources) {
    const items =
      placeOf(source) === DATA
        ? (await readdir(source.path)).map((name) => ({ name, path: join(source.path, name) }))
        : [source];
    for (const { name, path } of items) {
      const key = name.normalize('NFC').toLowerCase();
      const other = taken.get(key);
      if (other && other.source !== source && other.path !== path) {
        throw new Refusal(
          'bad-input',
          `"${oneLine(other.path)}" and "${oneLine(path)}" would both land at ${DATA}/${oneLine(name)}.`,
          'Rename one of them, or give --data a folder that holds both.',
        );
      }
      taken.set(key, { source, path });
    }
  }
}

async function fromFile(blobs: Blobs, file: GivenPath): Promise<Data> {
  const place = placeOf(file);
  const notes = file.stats.size === 0 ? [`${oneLine(place)} is empty.`] : [];
  return { tree: new Map([[place, await storeFile(blobs, file)]]), notes };
}

async function fromFolder(blobs: Blobs, folder: GivenPath): Promise<Data> {
  const place = placeOf(folder);
  const { tree, dropped } = await storeFolder(blobs, folder);
  const notes = notesOnDropped(oneLine(place), dropped);
  if (tree.size === 0) throw holdsNothing(folder.subject, notes, REMEDY);
  return { tree: placeUnder(place, tree), notes };
}
