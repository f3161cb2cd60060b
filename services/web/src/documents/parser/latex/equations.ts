import { element, type Part } from '../../parts.ts';
import { equation, formula } from '../maths.ts';
import { named, type Context, type Handler } from './context.ts';
import type { Node } from './nodes.ts';

/** Splits where a mark stands in no group and no inner environment. */
function splitOutsideGroups(mark: string, tex: string): string[] {
  const pieces: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of tex.matchAll(/\\(?:begin|end)\b|\\[^]|[{}&]/g)) {
    if (token === '{' || token === '\\begin') depth++;
    else if (token === '}' || token === '\\end') depth--;
    else if (token === mark && depth === 0) {
      pieces.push(tex.slice(start, index));
      start = index + token.length;
    }
  }
  return [...pieces, tex.slice(start)];
}

/** Temml knows nothing of the document around a formula. */
function resolved(tex: string, { labels, literals }: Context): string {
  return tex
    .replace(/\\(eq)?ref\{([^{}]*)\}/g, (_, isEquation: string | undefined, name: string) => {
      const number = labels.get(name)?.number ?? '??';
      return `\\text{${isEquation ? `(${number})` : number}}`;
    })
    .replace(/\\pagenote\{\\literal\{(\d+)\}\}/g, (_, at: string) => {
      return `\\text{${(literals[Number(at)] ?? '').replace(/[\\{}_%#&$^]/g, ' ')}}`;
    });
}

/** Takes a row's label and tag out of it, and gives it its number. */
function numbered(row: string, isCounted: boolean, context: Context) {
  const tag = /\\tag\*?\{([^{}]*)\}/.exec(row)?.[1];
  const hasNumber = tag !== undefined || (isCounted && !/\\no(number|tag)\b/.test(row));
  const number = hasNumber ? `(${context.number('Equation', tag)})` : '';
  const anchors = [...row.matchAll(/\\label\{([^{}]*)\}/g)].map(([, name = '']) =>
    context.label(name),
  );
  const tex = row.replace(/\\(label|tag\*?)\{[^{}]*\}|\\no(number|tag)\b/g, '');
  return { tex, number, anchors };
}

function display(tex: string, name: string, context: Context): Part[] {
  const isCounted = !/\*$|displaymath/.test(name);
  const isOne = /^(equation|displaymath|multline)/.test(name);
  const texts = isOne ? [tex] : splitOutsideGroups('\\\\', tex).filter((row) => row.trim() !== '');
  const { latest } = context;
  const rows = texts.map((row) =>
    numbered(row.replace(isOne ? /^/ : /^\[[^\]]{0,8}(pt|e[mx])\]/, ''), isCounted, context),
  );
  context.latest = latest;

  const cells = rows.map((row) => {
    const columns = splitOutsideGroups('&', row.tex);
    return name.startsWith('eqnarray') ? [columns[0] ?? '', columns.slice(1).join(' ')] : columns;
  });
  // Numbers have a column of their own, after an even number of others.
  const width = 2 * Math.ceil(cells.reduce((most, { length }) => Math.max(most, length), 0) / 2);
  const lines = rows.map(({ number }, at) => {
    const columns = cells[at] ?? [];
    return (
      columns.join('&') +
      (number && `${'&'.repeat(width + 1 - columns.length)}\\quad\\text{${number}}`)
    );
  });
  const body = isOne
    ? (rows[0]?.tex ?? '')
    : `\\begin{aligned}${lines.join('\\\\ ')}\\end{aligned}`;
  const whole = name.startsWith('multline') ? `\\begin{gathered}${body}\\end{gathered}` : body;
  return [
    ...rows.flatMap(({ anchors }) => anchors),
    context.later(() => [
      equation(resolved(whole, context), tex.trim(), isOne ? rows[0]?.number : ''),
    ]),
  ];
}

export function maths({ name, typed }: Node, context: Context): Part[] {
  const width = /^\$(?!\$.)/s.test(typed) ? 1 : 2;
  const tex = typed.slice(width, -width);
  if (name === 'displaymath') return display(tex, name, context);
  if (!tex.includes('ref{')) return [formula(resolved(tex, context), false, typed)];
  return [context.later(() => [formula(resolved(tex, context), false, typed)])];
}

const environment: Handler = (_, context, { name, typed }) => {
  const start = name.startsWith('alignat') ? /^\\begin\{.*?\}\s*\{\d+\}/ : /^\\begin\{.*?\}/;
  const tex = typed.slice(0, typed.lastIndexOf('\\end')).replace(start, '');
  return name === 'math' ? [element('span', [formula(tex, false)])] : display(tex, name, context);
};

export const EQUATIONS = named(
  'math displaymath equation multline align alignat flalign eqnarray gather',
  environment,
);
