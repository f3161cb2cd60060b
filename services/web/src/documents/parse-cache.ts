import { encodeText, type Blobs, type Tree, type TreeEntry } from '@replab/contracts';
import { digestOf } from '@replab/workspace';
import { LRUCache } from 'lru-cache';
import { MAX_CACHED_CHARACTERS, MAX_INPUT_DEPTH, MAX_INPUTS, MAX_SOURCE_BYTES } from './limits.ts';
import { parseApart } from './parser-process.ts';
import type { Parsed } from './parts.ts';
import { plainFile } from './targets.ts';

type Sources = (readonly [string, TreeEntry | undefined])[];

/** A busy machine may have been the cause, so such a document gets another try after this. */
const RETRY_MS = 10 * 60_000;

const answers = new LRUCache<string, string>({
  max: 5000,
  maxSize: MAX_CACHED_CHARACTERS,
  sizeCalculation: (answer) => answer.length,
});
const underWay = new Map<string, Promise<Parsed>>();

/** The parser reads no file: it names those that it wants, and is asked again with them. */
export async function parseDocument(
  path: string,
  files: Tree,
  blobs: Blobs,
): Promise<Exclude<Parsed, { wanted: unknown }>> {
  const paths = [path];
  for (let depth = 0; depth <= MAX_INPUT_DEPTH + 1; depth++) {
    const sources: Sources = paths.map((one) => [one, plainFile(files, one)]);
    const bytes = sources.reduce((sum, [, entry]) => sum + (entry?.size ?? 0), 0);
    if (bytes > MAX_SOURCE_BYTES) return { obstacle: 'size' };
    const parsed = await parseOnce(path, sources, blobs);
    if (!('wanted' in parsed)) return parsed;
    if (paths.length + parsed.wanted.length > MAX_INPUTS) return { obstacle: 'size' };
    paths.push(...parsed.wanted);
  }
  return { obstacle: 'nesting' };
}

async function parseOnce(path: string, sources: Sources, blobs: Blobs): Promise<Parsed> {
  // A file that this reader may not see changes the key, so nothing of another's reading shows.
  const key = digestOf(
    encodeText(JSON.stringify(sources.map(([name, entry]) => [name, entry?.digest]))),
  );
  const known = answers.get(key);
  if (known) return JSON.parse(known) as Parsed;

  const read = async ([name, entry]: Sources[number]) =>
    [name, entry && (await blobs.get(entry.digest))] as const;
  const job = async () => ({
    path,
    sources: new Map(await Promise.all(sources.map(read))),
  });
  const parsing =
    underWay.get(key) ??
    parseApart(job)
      .then((answer) => remember(key, answer))
      .finally(() => underWay.delete(key));
  underWay.set(key, parsing);
  return parsing;
}

function remember(key: string, answer: string): Parsed {
  const parsed = JSON.parse(answer) as Parsed;
  const obstacle = 'obstacle' in parsed ? parsed.obstacle : undefined;
  const ttl = obstacle === 'time' || obstacle === 'memory' ? RETRY_MS : 0;
  if (obstacle !== 'busy') answers.set(key, answer, { ttl });
  return parsed;
}
