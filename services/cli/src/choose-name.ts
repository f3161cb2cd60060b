import { realpath } from 'node:fs/promises';
import { basename, relative, sep } from 'node:path';
import { NAME_PATTERN, plural, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { News } from './follow.ts';

const NAMES_SHOWN = 5;

/** The replication that a command is about: the one named, the one whose folder this is, or the only one. */
export async function chooseName(lab: Lab, typed: string | undefined): Promise<string> {
  // A shell completes a folder's name with a slash.
  if (typed !== undefined) return (await lab.store.load(basename(typed))).name;
  const names = await candidates(lab);
  const [only] = names;
  if (only !== undefined && names.length === 1) return only;
  const shown = [...names.slice(0, NAMES_SHOWN), ...(names.length > NAMES_SHOWN ? ['…'] : [])];
  throw new Refusal(
    'bad-usage',
    `The lab has ${plural(names.length, 'replication')}: ${shown.join(', ')}.`,
    'Name the one you mean, or run the command inside its folder.',
  );
}

/** The same replication, with its whole history, which is read only once. */
export async function readChosen(lab: Lab, typed: string | undefined): Promise<News> {
  const name = typed === undefined ? await chooseName(lab, typed) : basename(typed);
  const reader = lab.store.reader(name);
  const entries = NAME_PATTERN.test(name) ? await reader.advance() : [];
  // Where there is no such replication, the store says which was meant.
  return { entries, state: reader.position?.state ?? (await lab.store.load(name)) };
}

/** The replication whose folder this is, else all of them. */
export async function candidates(lab: Lab): Promise<string[]> {
  const names = await lab.store.names();
  if (names.length === 0) {
    throw new Refusal(
      'not-found',
      `The lab in ${lab.home.root} has no replication yet.`,
      'Start one with `replab init`, or see an example with `replab demo`.',
    );
  }
  const here = await Promise.all([
    realpath(lab.home.projects),
    realpath(lab.caller?.cwd ?? '.'),
  ]).then(
    ([projects, current]) => relative(projects, current).split(sep)[0],
    () => undefined,
  );
  return here !== undefined && names.includes(here) ? [here] : names;
}
