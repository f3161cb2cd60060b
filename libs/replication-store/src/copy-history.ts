import { COPY_BEGUN, Refusal, type CopyBegun, type ForeignKey } from '@replab/contracts';
import type { Bus, Head, SealedEvent } from '@replab/eventlog';
import { describeSource } from '@replab/replication';
import { appendSigned } from './append-signed.ts';
import { copyRecords, halfCopied } from './copy-records.ts';
import type { Author } from './complete.ts';

export interface Copying {
  readonly kind: CopyBegun['kind'];
  /** The copy's name, and the original's. */
  readonly name: string;
  readonly original: string;
  /** From the first on. Their blobs are in this lab already. */
  readonly events: readonly SealedEvent[];
  readonly keys: readonly ForeignKey[];
}

/**
 * Writes a signed record, and then the events as they are. Each turn starts from what the log holds,
 * so it also finishes a copy that was cut short, and extends an import. Gives how many events it added.
 */
export async function copyHistory(
  bus: Pick<Bus, 'log' | 'keyring'>,
  human: Author,
  copying: Copying,
): Promise<number> {
  const { name, events } = copying;
  const history = { kind: 'replication', name } as const;
  let added = 0;
  while (true) {
    const { step, last, recordsHead } = await survey(bus, copying);
    if (step === 'done') return added;
    if (step === 'begin') {
      await begin(bus, human, copying, { after: last?.number ?? 0, recordsHead });
      continue;
    }
    let head: Head | undefined = last;
    for (const event of events.slice(last?.number ?? 0, step.through)) {
      head = await bus.log.appendSealed(history, head, event);
      if (!head) break;
      added += 1;
    }
  }
}

/** Refuses now what `copyHistory` would, so that nothing is stored in vain. Says if all is there already. */
export async function checkCopy(bus: Pick<Bus, 'log' | 'keyring'>, copying: Copying) {
  return (await survey(bus, copying)).step === 'done';
}

async function survey(bus: Pick<Bus, 'log' | 'keyring'>, copying: Copying) {
  const { name, events } = copying;
  const present = await bus.log.read({ kind: 'replication', name });
  const { records, head } = await copyRecords(bus, name);
  const record = records.findLast(
    ({ after, first }) =>
      after <= present.length && (present[after] ?? events[after])?.digest === first,
  );
  return { step: nextStep(copying, present, record), last: present.at(-1), recordsHead: head };
}

function nextStep(
  { kind, name, original, events }: Copying,
  present: readonly SealedEvent[],
  record: CopyBegun | undefined,
): 'begin' | 'done' | { readonly through: number } {
  if (!record) {
    if (present.length > 0) throw taken(`There is already a replication called ${name}.`);
    return 'begin';
  }
  const { from } = record;
  const coversRecord =
    record.kind === kind &&
    events[from.event - 1]?.digest === from.digest &&
    (kind === 'import' || (events.length === from.event && original === from.name));
  if (present.length < from.event) {
    if (coversRecord) return { through: from.event };
    const { message, remedy } = halfCopied(name, record);
    throw new Refusal('name-taken', message, `${remedy} Or choose another name with --name.`);
  }
  const isThere = present[events.length - 1]?.digest === events.at(-1)?.digest;
  const areImports = kind === 'import' && record.kind === 'import';
  if (isThere && (areImports || coversRecord)) return 'done';
  if (coversRecord && present.length === from.event) return 'begin';
  const what = `${record.kind === 'fork' ? 'a fork' : 'an import'} of ${describeSource(from)}`;
  throw taken(`${name} is already ${what}${coversRecord ? ', and has gone on here since' : ''}.`);
}

/** It may lose to another process's record, which the next turn then finds. */
async function begin(
  bus: Pick<Bus, 'log' | 'keyring'>,
  { actor, signer }: Author,
  { kind, name, original, events, keys }: Copying,
  { after, recordsHead }: { readonly after: number; readonly recordsHead: Head | undefined },
): Promise<void> {
  const [first, last] = [events[after], events.at(-1)];
  if (!first || !last || !signer) throw new Error('A copy needs events, and a human to sign it.');
  const data: CopyBegun = {
    ...{ kind, after, first: first.digest },
    from: { name: original, event: last.number, digest: last.digest },
    keys: keys.map((key) => ({
      ...key,
      after: Math.max(key.after, after),
      through: Math.min(key.through, last.number),
    })),
  };
  const [source, time] = [`urn:replab:copy:${name}`, new Date().toISOString()];
  const draft = { source, type: COPY_BEGUN, time, schemaversion: 1, actor, data };
  await appendSigned(bus, { kind: 'copy', name }, recordsHead, draft, signer);
}

function taken(message: string): Refusal {
  return new Refusal('name-taken', message, 'Choose another name with --name.');
}
