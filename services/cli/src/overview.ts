import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onlyRefusal, Refusal, type Digest } from '@replab/contracts';
import { summaryJson, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { replay } from '@replab/replication-store';
import { writeAtomically } from '@replab/workspace';
import pMap from 'p-map';
import { thisBuild } from './embedded/this-build.ts';
import { statusWords } from './views/status.ts';

/** All that `list` says of a replication. */
export interface Row {
  readonly summary: ReturnType<typeof summaryJson>;
  readonly status: string;
}

/** The rows as of a place in one log, in the words of one build for one home. */
interface Memo {
  readonly author: string;
  readonly sequence: number;
  readonly digest: Digest | undefined;
  readonly rows: [string, Row][];
}

/** Each replication's row, or why it cannot be read, by name. Only what has changed since the last time is folded. */
export async function overview(lab: Lab): Promise<Map<string, Row | Refusal>> {
  const { bus, store, home } = lab;
  const sequence = await bus.log.lastSequence();
  if (sequence === 0) return new Map();
  const [file, author] = [join(home.root, 'lab', 'list.json'), `${thisBuild()} ${home.root}`];
  const known = await stillTrue(lab, file, author, sequence);
  const names = await store.names();

  const rowOf = (found: Replication | Refusal) =>
    found instanceof Refusal ? found : row(lab, found);
  const alone = async (name: string) =>
    [name, known.get(name) ?? rowOf(await store.load(name).catch(onlyRefusal))] as const;
  // Reading a history by itself costs more than its part of one pass over all.
  const rows =
    known.size > names.length / 2
      ? await pMap(names, alone, { concurrency: 8 })
      : [...(await replay(bus))].map(([name, found]) => [name, rowOf(found)] as const);

  const readable = rows.filter((pair): pair is [string, Row] => !(pair[1] instanceof Refusal));
  const memo: Memo = { author, sequence, digest: await bus.log.digestAt(sequence), rows: readable };
  // Without it, the next time is only slower.
  await home
    .privateFolder()
    .then(() => writeAtomically(file, JSON.stringify(memo)))
    .catch(() => undefined);
  return new Map(rows);
}

function row({ home }: Lab, state: Replication): Row {
  return { summary: summaryJson(state, home.project(state.name)), status: statusWords(state) };
}

/** The memo's rows, but for those whose names an event up to `last` has come to since. */
async function stillTrue({ bus }: Lab, file: string, author: string, last: number) {
  const memo = await readFile(file, 'utf8')
    .then((text) => JSON.parse(text) as Memo | null)
    .catch(() => undefined);
  const isOfThisLog =
    memo?.author === author &&
    memo.sequence <= last &&
    memo.digest === (await bus.log.digestAt(memo.sequence));
  const rows = new Map(isOfThisLog ? memo.rows : []);
  if (!isOfThisLog || memo.sequence === last) return rows;

  const tail = await bus.log.tail(memo.sequence, { withBytes: false });
  try {
    for await (const { history, sequence } of tail) {
      rows.delete(history.name);
      if (sequence >= last) return rows;
    }
  } finally {
    await tail.stop();
  }
  return new Map<string, Row>();
}
