import { oneLine, type Claim } from '@replab/contracts';
import { occurrencesOf, type Span } from './numbers-in-text.ts';
import { readPrinted } from './printed-number.ts';
import { statedNumbers } from './target.ts';

export interface Passage {
  /** False only when the claim states a number that the paper does not print. */
  readonly found: boolean;
  readonly passage: string | null;
}

const CONTEXT_CHARACTERS = 130;
const MAX_PLACES_PER_CUE = 200;
const MAX_WORDS = 24;
/** At this many characters away, a cue counts half. A table's caption stands further off. */
const WORD_REACH = 100;
const SOURCE_REACH = 800;
const SOURCE_WEIGHT = 2;
const COMMON_WORDS = new Set(
  'the and for with that this from are was were has have its than not all each'.split(' '),
);

/** Something the claim mentions, and where the paper does. */
interface Cue {
  readonly places: readonly number[];
  readonly weight: number;
  readonly reach: number;
}

/** The short passage of the paper that a human should compare with the claim. */
export function findPassage(claim: Claim, paperText: string): Passage {
  const stated = statedNumbers(claim).flatMap((printed) => readPrinted(printed) ?? []);
  const occurrencesOfEach = stated.map((number) => occurrencesOf(number, paperText));
  const occurrences = occurrencesOfEach.flat();
  const words = wordCues(claim, paperText);
  const cues = [...words, ...sourceCues(claim, paperText)];
  const candidates =
    occurrences.length > 0
      ? occurrences
      : words.flatMap(({ places }) => places.map((start) => ({ start, end: start })));

  let best: { span: Span; score: number } | undefined;
  for (const span of candidates) {
    const score = cues.reduce((sum, cue) => sum + pull(cue, span.start), 0);
    if (!best || score > best.score) best = { span, score };
  }
  return {
    found: occurrencesOfEach.every((spans) => spans.length > 0),
    passage: best ? excerpt(paperText, best.span) : null,
  };
}

function wordCues({ statement }: Claim, text: string): Cue[] {
  const words = new Set(statement.toLowerCase().match(/\p{L}{3,}|\p{sc=Greek}/gu));
  return [...words]
    .filter((word) => !COMMON_WORDS.has(word))
    .slice(0, MAX_WORDS)
    .map((word) => {
      const places = placesOf(String.raw`(?<!\p{sc=Latin})${word}`, text);
      // A word that the paper uses everywhere says little about where to look.
      return { places, weight: 1 / Math.log2(2 + places.length), reach: WORD_REACH };
    });
}

/** "Table 2, row 3" gives a cue for "Table 2" and one for "row 3". */
function sourceCues({ source }: Claim, text: string): Cue[] {
  const labels = [...source.matchAll(/(\p{L}{1,3})\p{L}*\.? ?([A-Z]?\d+(?:\.\d+)*|[IVX]+\b)/gu)];
  return labels.slice(0, 4).flatMap(([, stem = '', number = '']) => {
    const label = String.raw`${stem}\p{L}{0,9}\.?[\s~]?${number.replaceAll('.', '\\.')}(?![\p{L}\d])`;
    // A caption or heading, which starts its line, counts once more than a mention.
    return [String.raw`(?<!\p{L})${label}`, String.raw`^[#*_ ]{0,8}${label}`].map((pattern) => ({
      places: placesOf(pattern, text),
      weight: SOURCE_WEIGHT / 2,
      reach: SOURCE_REACH,
    }));
  });
}

function placesOf(pattern: string, text: string): number[] {
  const places = [];
  for (const { index } of text.matchAll(new RegExp(pattern, 'gimu'))) {
    if (places.push(index) >= MAX_PLACES_PER_CUE) break;
  }
  return places;
}

function pull({ places, weight, reach }: Cue, position: number): number {
  const distance = places.reduce((least, at) => Math.min(least, Math.abs(at - position)), Infinity);
  return weight / (1 + distance / reach);
}

/** The table row that holds the span or, in prose, its sentence as far as that is near. */
function excerpt(text: string, { start, end }: Span): string {
  const from = Math.max(0, start - CONTEXT_CHARACTERS);
  const [before, after] = [text.slice(from, start), text.slice(end, end + CONTEXT_CHARACTERS)];
  const line = `${before.split('\n').at(-1) ?? ''}${text.slice(start, end)}${after.split('\n')[0] ?? ''}`;
  const isRow =
    (line.match(/\d/g)?.length ?? 0) > (line.match(/\p{L}/gu)?.length ?? 0) &&
    /\d[\s|&]+\S?[\s$]*\d/.test(line);
  const boundary = isRow ? /\n/ : /\n\s*\n|(?<=[.!?])\s+(?=\p{Lu})/u;

  const [leading, trailing] = [before.split(boundary), after.split(boundary)];
  const [head = '', tail = ''] = [leading.at(-1), trailing[0]];
  const isHeadCut = leading.length === 1 && from > 0;
  const isTailCut = trailing.length === 1 && end + CONTEXT_CHARACTERS < text.length;
  return oneLine(
    (isHeadCut ? head.replace(/^\S{0,30}\s|^[\uDC00-\uDFFF]?/, '… ') : head) +
      text.slice(start, end) +
      (isTailCut ? tail.replace(/\s\S{0,30}$|[\uD800-\uDBFF]?$/, ' …') : tail),
    4 * CONTEXT_CHARACTERS,
  );
}
