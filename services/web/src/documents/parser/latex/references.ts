import { element, type Part } from '../../parts.ts';
import { named, type Context, type Handler } from './context.ts';
import { styled } from './flow.ts';
import { labPart } from './floats.ts';
import { typedOf } from './nodes.ts';

function between(separator: string, pieces: Part[][]): Part[] {
  return pieces.flatMap((piece, at) => (at === 0 ? piece : [separator, ...piece]));
}

const reference: Handler = (cursor, context, { name }) => {
  cursor.skip('s');
  const labels = cursor.word().split(/cref/i.test(name) ? /\s*,\s*/ : '\0');
  for (const label of labels) context.referredTo.add(label);
  const link = (label: string): Part[] => {
    const target = context.labels.get(label);
    if (!target) return [`[${label}?]`];
    const isBracketed = name === 'eqref' || (name !== 'ref' && target.kind === 'Equation');
    const number = isBracketed ? `(${target.number})` : target.number;
    const words = /^(eq)?ref$/.test(name) ? number : `${target.kind}\u00a0${number}`;
    return [element('a', [words.trim() || label], { href: `#label.${label}` })];
  };
  return [context.later(() => between(' and ', labels.map(link)))];
};

/** As in the PDF, a part of the lab's that the report refers to but never places comes last. */
export function unplacedLabParts(context: Context): Part[] {
  return (['table', 'plot'] as const)
    .filter((name) => context.referredTo.has(`lab:${name}`))
    .flatMap((name) => labPart(name, context));
}

function citation(command: string, keys: string[], notes: Part[][], context: Context): Part[] {
  const isNumeric =
    context.citesByNumber || keys.some((key) => context.works.get(key)?.names === '');
  const isInProse = /^(citet|textcite)$/.test(command) || (command === 'cite' && !isNumeric);
  const [open, close] = isNumeric ? ['[', ']'] : ['(', ')'];
  const [after = [], before = []] = notes.toReversed();
  const tail = after.length > 0 ? [', ', ...after] : [];
  const works = keys.map((key, at): Part[] => {
    const work = context.works.get(key);
    if (!work) return [`${key}?`];
    const { number, names, year } = work;
    const link = (...words: Part[]) => element('a', words, { href: `#work.${key}` });
    const mark = isNumeric ? number : year;
    if (command === 'citeauthor') return [link(names || number)];
    if (command.startsWith('citeyear')) return [link(year || number)];
    if (isInProse)
      return [link(`${names} ${open}${mark}`, ...(at === keys.length - 1 ? tail : []), close)];
    return [link(isNumeric ? mark : `${names}${command === 'citealt' ? '' : ','} ${mark}`)];
  });
  const list = [
    ...before,
    before.length > 0 ? ' ' : '',
    ...between(isNumeric ? ', ' : '; ', works),
  ];
  if (isInProse) return list;
  return /^cite(author|year|al[tp])$/.test(command)
    ? [...list, ...tail]
    : [open, ...list, ...tail, close];
}

const cite: Handler = (cursor, context, { name }) => {
  cursor.skip('s');
  const notes = [cursor.option(), cursor.option()].flatMap((one) =>
    one ? [context.convert(one)] : [],
  );
  const keys = cursor.word().split(/\s*,\s*/);
  for (const key of keys) context.cited.add(key);
  if (name === 'nocite') return [];
  return [context.later(() => citation(name.toLowerCase(), keys, notes, context))];
};

export const REFERENCES: [string, Handler][] = [
  ...named('label', (cursor, context) => [context.label(cursor.word())]),
  ...named('ref eqref autoref cref Cref nameref pageref', reference),
  ...named('hyperref', (cursor, context) => {
    const label = typedOf(cursor.option());
    return styled('a', context.convert(cursor.argument()), { href: `#label.${label}` });
  }),
  ...named(
    'cite citet citep Citet Citep citealt citealp citeauthor citeyear citeyearpar textcite parencite nocite',
    cite,
  ),
];
