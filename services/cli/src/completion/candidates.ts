import { readdirSync } from 'node:fs';
import { NAME_PATTERN } from '@replab/contracts';
import type { Argument, Command, Option } from 'commander';

/** The whole answer where a value is free, and the shell is to offer files. */
export const FILES = ':files';
/** A value that is checked by hand has its choices in its help, as in "advisor, ra or reviewer". */
const LISTED = /(?<=^|: | of )[a-z-]+(?:, [a-z-]+)+(?: or [a-z-]+$|(?=, or ))/;

/** A word, and what it means if that needs saying. */
type Candidate = readonly [word: string, meaning?: string];
type Offer = readonly Candidate[] | typeof FILES;

/** How far the words before the cursor have got. */
interface Place {
  command: Command;
  operands: number;
  /** The flag whose value comes next. */
  awaited?: Option | undefined;
  isPastFlags?: boolean;
  isHelp?: boolean;
}

/** What the last word may become: on each line a word and, after a tab, its meaning. */
export function answer(program: Command, words: readonly string[], projects: string): string[] {
  const place = follow(program, words.slice(0, -1));
  const typed = words.at(-1) ?? '';
  const offer = offerAt(place, typed, projects);
  if (offer === FILES) return [FILES];
  return offer.filter(([word]) => word.startsWith(typed)).map((parts) => parts.join('\t'));
}

function follow(program: Command, words: readonly string[]): Place {
  const place: Place = { command: program, operands: 0 };
  for (const word of words) {
    const child = place.command.commands.find((command) => command.name() === word);
    if (place.awaited) place.awaited = undefined;
    else if (word === '--') place.isPastFlags = true;
    else if (word.startsWith('-') && !place.isPastFlags) place.awaited = valued(place, word);
    else if (child && place.operands === 0) place.command = child;
    else if (word === 'help' && place.command.commands.length > 0) place.isHelp = true;
    else place.operands++;
  }
  return place;
}

function offerAt(place: Place, typed: string, projects: string): Offer {
  const { command, awaited, operands, isHelp, isPastFlags } = place;
  if (awaited) return choicesOf(awaited);
  if (typed.startsWith('-') && !isPastFlags) return flagsOrValues(place, typed);
  if (command.commands.length > 0) {
    const children = operands === 0 ? command.createHelp().visibleCommands(command) : [];
    return children.map((child) => [child.name(), child.description()]);
  }
  if (isHelp) return [];
  const all = command.registeredArguments;
  const argument = all[operands] ?? all.find(({ variadic }) => variadic);
  if (!argument) return isPastFlags ? [] : flagsOrValues(place, typed);
  // A required name is that of something else, such as a token.
  const isReplication = argument.name() === 'name' && !argument.required;
  return isReplication ? replicationsIn(projects) : choicesOf(argument);
}

function flagsOrValues(place: Place, typed: string): Offer {
  const [, flag] = /^(--[^=]+)=/.exec(typed) ?? [];
  if (flag === undefined) {
    return flagsOf(place).flatMap(({ long, description }) => (long ? [[long, description]] : []));
  }
  const option = valued(place, flag);
  const values = option ? choicesOf(option) : [];
  return values === FILES ? FILES : values.map(([value]) => [`${flag}=${value}`]);
}

function flagsOf({ command }: Place): Option[] {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

/** The flag of this spelling, if it takes a value. */
function valued(place: Place, word: string): Option | undefined {
  return flagsOf(place).find(
    ({ long, short, required }) => required && [long, short].includes(word),
  );
}

function choicesOf({ argChoices, description }: Argument | Option): Offer {
  const choices = argChoices ?? LISTED.exec(description)?.[0].split(/, | or /);
  return choices?.map((choice) => [choice]) ?? FILES;
}

/** From their folders, as a Tab should start no server. */
function replicationsIn(projects: string): Candidate[] {
  try {
    return readdirSync(projects, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && NAME_PATTERN.test(entry.name))
      .map(({ name }) => [name]);
  } catch {
    return [];
  }
}
