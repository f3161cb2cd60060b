import {
  formatCount,
  NAME_PATTERN,
  oneLine,
  plural,
  Refusal,
  type Digest,
} from '@replab/contracts';
import type { Lab } from '@replab/host';
import { checkCopy, copyHistory, type Copying } from '@replab/replication-store';
import pMap from 'p-map';
import type { Context } from '../context.ts';
import { checkChain } from '../export/chain.ts';
import { checkExport, type Checked } from '../export/check-export.ts';
import { withExport, type Export } from '../export/open-export.ts';
import type { JsonOption } from '../options.ts';
import { settleAndReport } from '../report.ts';
import { theHuman } from '../the-human.ts';
import { refuseOthersPlace } from './place.ts';

export interface ImportOptions extends JsonOption {
  readonly name?: string;
  readonly head?: Digest;
}

const BLOBS_AT_ONCE = { concurrency: 8 };

/** Nothing of an export enters the lab until all of it has been checked. */
export function runImport(context: Context, file: string, options: ImportOptions): Promise<void> {
  const { err, env } = context;
  return withExport(file, async (opened) => {
    err.passing('Checking…');
    const checked = await checkExport(opened, { head: options.head, env });
    if (opened.manifest.public) throw isPublic(file);
    const copying = copyingOf(opened, checked, options.name);
    await context.withLab(async (lab) => {
      err.passing('Importing…');
      const added = await bringIn(lab, opened, checked, copying);
      err.passing('');
      for (const note of added > 0 ? cautions(opened, checked) : []) context.notice(note);
      await settleAndReport(context, lab, copying.name, options, ({ path }) =>
        [`${whatCame(copying, added)}, in ${path}`, `Head digest  ${checked.head}`].join('\n'),
      );
    });
  });
}

export function copyingOf(
  { events, keys, revoked = [] }: Export,
  checked: Checked,
  typed: string | undefined,
): Copying {
  const original = checked.state.name;
  const name = typed ?? original;
  if (!NAME_PATTERN.test(name)) {
    const message = `The export calls itself "${oneLine(name, 80)}", which cannot be a name here.`;
    throw new Refusal('bad-input', message, 'Give it one with --name.');
  }
  const sealed = checkChain(events, checked.head);
  return {
    ...{ kind: 'import', name, original: oneLine(original, 64) },
    events: sealed,
    keys: [...keys].flatMap(([id, bytes]) => {
      const enrolment = Buffer.from(bytes).toString('base64url');
      const signed = sealed.flatMap(({ envelope, number }) =>
        envelope.signer === id ? number : [],
      );
      return stretches(signed, new Set(revoked), events.length).map((range) => ({
        enrolment,
        ...range,
      }));
    }),
  };
}

/** The parts of a history for which a key vouches: all but what it signed once it was revoked. */
function stretches(signed: readonly number[], revoked: ReadonlySet<number>, length: number) {
  const cuts = [0, ...signed.filter((number) => revoked.has(number)), length + 1];
  return cuts
    .slice(1)
    .map((next, index) => ({ after: cuts[index] ?? 0, through: next - 1 }))
    .filter(({ after, through }) => signed.some((number) => after < number && number <= through));
}

/** Blobs go first, so that no event cites one that is not there. Gives how many events were added. */
async function bringIn(lab: Lab, opened: Export, { inventory }: Checked, copying: Copying) {
  await refuseOthersPlace(lab, copying.name);
  if (await checkCopy(lab.bus, copying)) return 0;
  const lost = new Set(opened.manifest.lost);
  const digests = [...inventory.keys()].filter((digest) => !lost.has(digest));
  await pMap(digests, (digest) => lab.bus.blobs.put(opened.blobs.stream(digest)), BLOBS_AT_ONCE);
  return copyHistory(lab.bus, await theHuman(lab), copying);
}

function whatCame({ name, events }: Copying, added: number): string {
  if (added === 0) return `All of this export is here already, as ${name}`;
  const count = plural(events.length, 'event');
  return added < events.length
    ? `Imported the last ${formatCount(added)} of ${count} into ${name}`
    : `Imported ${count} as ${name}`;
}

function cautions({ manifest }: Export, { state, inventory }: Checked): string[] {
  const lacksAgent = manifest.lost.some((digest) =>
    inventory.get(digest)?.some(({ as }) => as === 'agent'),
  );
  const { secrets = [], cluster_data: paths = [] } = state.end ? {} : state;
  return [
    secrets.length > 0 &&
      `It had the secrets ${oneLine(secrets.join(', '), 1500)}. It gets yours only by \`replab resume --secret\`.`,
    paths.length > 0 &&
      `Once it is resumed, its jobs read these paths on your cluster: ${oneLine(paths.join(', '), 1500)}.`,
    lacksAgent && "The export lacks an agent's program. `replab fork --agent` can name another.",
  ].filter((note) => note !== false);
}

function isPublic(file: string): Refusal {
  return new Refusal(
    'bad-input',
    `${oneLine(file)} is a public export. It leaves out the paper, data and transcripts, and a lab needs every file of a history.`,
    'Ask its author for one made without --public. `replab verify` checks this one as it is.',
  );
}
