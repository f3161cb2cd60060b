import type { Proposal } from './propose.ts';

/** The share of their words that two proposals have in common when they say nearly the same. */
const NEARLY_ALL = 0.75;
const NEGATION = /\b(?:no|not|never|cannot|without|avoid)\b|n['’]t\b/i;

interface Group<Member> {
  readonly number: number;
  readonly first: Member;
  readonly words: ReadonlySet<string>;
  readonly members: Member[];
}

/** Puts each proposal with the earliest group whose first says nearly the same, or else starts a group. */
export function groupAlike<Member extends Pick<Proposal, 'role' | 'said'>>(
  proposals: readonly Member[],
): Group<Member>[] {
  const groups: Group<Member>[] = [];
  const byWord = new Map<string, Group<Member>[]>();
  for (const proposal of proposals) {
    const words = wordsOf(proposal);
    // A match lacks at most a quarter of these words, so it has one of any that are more than that.
    const rarest = [...words]
      .map((word) => byWord.get(word) ?? [])
      .sort((one, other) => one.length - other.length)
      .slice(0, Math.floor(words.size * (1 - NEARLY_ALL)) + 1);
    const [match] = [...new Set(rarest.flat())]
      .filter((group) => overlap(words, group.words) >= NEARLY_ALL)
      .sort((one, other) => one.number - other.number);
    if (match) {
      match.members.push(proposal);
      continue;
    }
    const group = { number: groups.length, first: proposal, words, members: [proposal] };
    groups.push(group);
    for (const word of words) if (!byWord.get(word)?.push(group)) byWord.set(word, [group]);
  }
  return groups;
}

/** Advice for another role, or a denial, has no word in common with it. */
function wordsOf({ role, said }: Pick<Proposal, 'role' | 'said'>): Set<string> {
  const kind = `${role} ${NEGATION.test(said) ? 'not' : 'so'}`;
  const words = said
    .toLowerCase()
    .replace(/\d+/g, '0')
    .match(/[\p{L}\d]+/gu);
  return new Set(words?.map((word) => `${kind} ${word}`));
}

function overlap(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of one) if (other.has(word)) shared++;
  return shared / (one.size + other.size - shared);
}
