import { parse, tokTypes, type ImportDeclaration, type Program, type Token } from 'acorn';

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/**
 * A script for a block that may use `import` and `export`, with every line where it was. Modules
 * could not share their names. `first` is the number of its first line.
 */
export function withoutModuleSyntax(source: string, first: number): string {
  const code = source.replace(/^#!/, '//');
  if (!/\b(?:import|export)\b/.test(code)) return code;
  const tokens: Token[] = [];
  let program: Program;
  try {
    program = parse(code, {
      ecmaVersion: 'latest',
      allowImportExportEverywhere: true,
      allowAwaitOutsideFunction: true,
      locations: true,
      onToken: tokens,
    });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // Node would blame the first import, wherever the fault is.
    const [, reason, line = '1'] = /^(.*) \((\d+):\d+\)$/s.exec(error.message) ?? [];
    const message = JSON.stringify(reason ?? error.message);
    return `${'\n'.repeat(Number(line) - 1)}throw new SyntaxError(${message});`;
  }

  const lineOf = ({ loc }: Token | ImportDeclaration) => first - 1 + (loc?.start.line ?? 1);
  const edits: Edit[] = [];
  let imports = '';
  for (const node of program.body) {
    const { start, end } = node;
    if (node.type === 'ImportDeclaration') {
      imports += importing(node, lineOf(node));
      edits.push({ start, end, text: ';' });
    } else if (node.type === 'ExportNamedDeclaration' || node.type === 'ExportAllDeclaration') {
      const kept = node.type === 'ExportNamedDeclaration' ? node.declaration : undefined;
      edits.push({ start, end: kept?.start ?? end, text: ';' });
    } else if (node.type === 'ExportDefaultDeclaration') {
      const isNamed = 'id' in node.declaration && node.declaration.id;
      const keyword = tokens.find((token) => token.start > start);
      edits.push({ start, end: keyword?.end ?? end, text: isNamed ? ';' : ';exports.default =' });
    }
  }
  const called = new Set(importExpressions(program));
  for (const [at, token] of tokens.entries()) {
    if (token.type !== tokTypes._import || !called.has(token.start)) continue;
    const isMeta = tokens[at + 1]?.type === tokTypes.dot;
    const text = isMeta ? '__replab' : `__replab.importAt(${lineOf(token)})`;
    edits.push({ start: token.start, end: token.end, text });
  }
  return imports + edited(code, edits);
}

/** Where each `import(...)` and `import.meta` starts, unlike a method of that name. */
function* importExpressions(node: unknown): Generator<number> {
  if (typeof node !== 'object' || node === null) return;
  if ('type' in node && (node.type === 'ImportExpression' || node.type === 'MetaProperty')) {
    if ('start' in node) yield Number(node.start);
  }
  for (const child of Object.values(node)) yield* importExpressions(child);
}

function importing({ source, specifiers, attributes }: ImportDeclaration, line: number): string {
  const nameOf = (node: { name: string } | { value?: unknown }) =>
    'name' in node ? node.name : String(node.value);
  const given = Object.fromEntries(attributes.map(({ key, value }) => [nameOf(key), value.value]));
  const request = JSON.stringify([source.value, { with: given, assert: given }]);
  const bindings = specifiers.map((specifier) => {
    const load = (...names: string[]) =>
      `await __replab.load(${request}, ${JSON.stringify(names)}, ${line})`;
    const local = specifier.local.name;
    if (specifier.type === 'ImportNamespaceSpecifier') return `const ${local} = ${load()};`;
    const name = specifier.type === 'ImportSpecifier' ? nameOf(specifier.imported) : 'default';
    return `const ${local} = (${load(name)})[${JSON.stringify(name)}];`;
  });
  return bindings.join('') || `await __replab.load(${request}, [], ${line});`;
}

function edited(code: string, edits: readonly Edit[]): string {
  let result = '';
  let from = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += code.slice(from, start) + text + code.slice(start, end).replace(/[^\n]/g, '');
    from = end;
  }
  return result + code.slice(from);
}
