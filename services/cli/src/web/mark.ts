import { isRefusal, oneLine, plural, Refusal, type ListedKind } from '@replab/contracts';
import { COMMENTS, type Lab } from '@replab/host';
import { loadRun } from '@replab/host/bench';
import { publicFiles, type Choices } from '@replab/replication-store/contents';
import { getTree } from '@replab/workspace';
import { findHistory } from '../audit/histories.ts';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import type { JsonOption } from '../options.ts';
import { theHuman } from '../the-human.ts';

export interface MarkOptions extends JsonOption, Partial<Choices> {
  readonly audit?: string;
  readonly bench?: string;
}

const PATHS_NAMED = 8;
const SHOWN: Record<ListedKind, string> = {
  replication:
    'Visitors see its events, reports, code and results, and whatever it adds from now on. Those may quote what is withheld, so look through them.',
  audit: 'Visitors see each run, with the end of what each block printed.',
  bench: 'Visitors see its scores and which tasks passed, and no answer.',
};

/** Makes something public, or private again. */
export async function mark(
  { out, notice }: Context,
  lab: Lab,
  isPublic: boolean,
  typed: string | undefined,
  options: MarkOptions,
): Promise<void> {
  const { kind, name } = await subjectOf(lab, typed, options);
  const isChosen = options.publish ?? options.withhold;
  // Typing the command again, or after `private`, must not show what was withheld.
  const earlier = isChosen
    ? undefined
    : ((await lab.listings.load(name)).chosen ??
      (kind === 'replication' ? await inherited(lab, name) : undefined));
  const [publish, withhold] = [
    [...(options.publish ?? earlier?.publish ?? [])],
    [...(options.withhold ?? earlier?.withhold ?? [])],
  ];
  const choices = kind === 'replication' ? { publish, withhold } : { publish: [], withhold: [] };
  const withheld =
    isPublic && kind === 'replication' ? await withheldFiles(lab, name, choices) : [];
  await lab.listings.change(name, await theHuman(lab), (listings) => {
    if (!isPublic) return listings[kind] && { type: 'listing.withdrawn', data: { kind } };
    return listings[kind] && !isChosen
      ? undefined
      : { type: 'listing.published', data: { kind, ...choices } };
  });

  if (withheld.some((path) => path.startsWith(`${COMMENTS}/`))) {
    notice(
      'The pages hide a withheld comment, but its words are also in its event, which the API and the bundle give to anyone.',
    );
  }
  if (options.json) out.json({ kind, name, public: isPublic, withheld });
  else if (!isPublic)
    out.print(
      out.hang(
        '',
        `${name} is private. A site that was published keeps it until \`replab publish\` is run again.`,
      ),
    );
  else {
    const more = withheld.length - PATHS_NAMED;
    const named = [
      ...withheld.slice(0, PATHS_NAMED).map((path) => oneLine(path)),
      ...(more > 0 ? [plural(more, 'more file')] : []),
    ];
    out.print(out.hang('', `${name} is public. ${SHOWN[kind]}`));
    if (kind === 'replication')
      out.print(out.hang('Withheld: ', ['transcripts', ...named].join(', ')));
  }
}

async function subjectOf(
  lab: Lab,
  typed: string | undefined,
  { audit, bench, publish, withhold }: MarkOptions,
): Promise<{ kind: ListedKind; name: string }> {
  if (
    [typed ?? publish ?? withhold, audit, bench].filter((given) => given !== undefined).length > 1
  ) {
    throw new Refusal(
      'bad-usage',
      'That names more than one thing.',
      'Give a replication, --audit or --bench. --publish and --withhold are for a replication.',
    );
  }
  if (audit !== undefined) return { kind: 'audit', name: (await findHistory(lab, audit))[0] };
  if (bench !== undefined) return { kind: 'bench', name: (await loadRun(lab, bench)).name };
  return { kind: 'replication', name: await chooseName(lab, typed) };
}

/** What the original of a fork withholds, as far as the fork has those paths. */
async function inherited(lab: Lab, name: string): Promise<Choices> {
  const withhold = [];
  const seen = new Set([name]);
  let { origin } = await lab.store.load(name);
  while (origin?.kind === 'fork' && !seen.has(origin.name)) {
    seen.add(origin.name);
    for (const path of (await lab.listings.load(origin.name)).chosen?.withhold ?? []) {
      const isThere = await withheldFiles(lab, name, { publish: [], withhold: [path] }).catch(
        (error: unknown) => {
          if (!isRefusal(error, 'bad-usage')) throw error;
        },
      );
      if (isThere) withhold.push(path);
    }
    origin = (await lab.store.find(origin.name))?.origin;
  }
  return { publish: [], withhold };
}

/** Refuses a path that names nothing. */
async function withheldFiles(
  { store, bus }: Lab,
  name: string,
  choices: Choices,
): Promise<string[]> {
  const entries = await store.reader(name).advance();
  const shown = await publicFiles(bus.blobs, entries, choices);
  const tree = entries.at(-1)?.after.tree;
  return [...(tree ? await getTree(bus.blobs, tree) : [])].flatMap(([path, { digest }]) =>
    shown.has(digest) ? [] : path,
  );
}
