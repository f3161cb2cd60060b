import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { isStandard } from './python-names.ts';

export interface Import {
  /** With any leading points, as in "..utils". */
  readonly module: string;
  /** What follows `from module import`, which may be modules too. */
  readonly names: readonly string[];
  /** The code goes on without it. */
  readonly optional: boolean;
}

const CATCHES_IMPORTS = /^except\s*:|\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b/;

export function importsOf(source: string): Import[] {
  if (
    /^\s*%%(?!time|capture|prun|writefile +\S+\.py\b)/.test(source) ||
    !/import|load_ext/.test(source)
  )
    return [];
  const code = source
    .replace(/^([ \t]*)%(?:re)?load_ext +(?!autoreload|storemagic)([\w.]+).*/gm, '$1import $2')
    .replace(/^([ \t]*)(?:\w+ *= *)?(?:!(?!=)|%%?[a-z]|(?:pip|conda) install ).*/gm, '$1pass');
  const imports: Import[] = [];
  parser.parse(code).iterate({
    enter(reference) {
      if (reference.name !== 'ImportStatement') return;
      const text = code
        .slice(reference.from, reference.to)
        .replace(/#.*/g, '')
        .replace(/[\s\\()]+/g, ' ');
      const [, from, list = ''] = /^(?:from ?(.*?) ?)?\bimport\b(.*)/.exec(text) ?? [];
      const names = list
        .split(',')
        .flatMap((name) => /^ ?([\p{L}_][\p{L}\p{N}_.]*)/u.exec(name)?.[1] ?? []);
      const optional = isOptional(reference.node, code);
      if (from === undefined)
        imports.push(...names.map((module) => ({ module, names: [], optional })));
      else imports.push({ module: from.replaceAll(' ', ''), names, optional });
    },
  });
  return imports;
}

function isOptional(statement: SyntaxNode, code: string): boolean {
  const textOf = (node: SyntaxNode) => code.slice(node.from, node.to);
  for (let body = statement; body.parent; body = body.parent) {
    const { parent } = body;
    if (body.name !== 'Body') continue;
    const [first, ...others] = parent.getChildren('Body');
    if (!first) continue;
    const isFirst = first.from === body.from;
    if (
      parent.name === 'IfStatement' &&
      isFirst &&
      /^if (\w+\.)?TYPE_CHECKING\s*$/.test(code.slice(parent.from, first.from))
    )
      return true;
    if (parent.name !== 'TryStatement') continue;
    const handler = others.find((other, index) => {
      const clause = code.slice((others[index - 1] ?? first).to, other.from + 1);
      return CATCHES_IMPORTS.test(clause.replace(/#.*/g, '').trim());
    });
    if (!handler) continue;
    if (isFirst && !/^[\s:]*(raise\b|(sys\.)?exit\()/m.test(textOf(handler))) return true;
    // A fallback for a standard module is there for old versions of Python.
    const tried = /(?:from|import) +(\w+)/.exec(textOf(first))?.[1];
    if (handler.from === body.from && tried !== undefined && isStandard(tried)) return true;
  }
  return false;
}
