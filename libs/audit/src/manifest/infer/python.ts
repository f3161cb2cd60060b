import type { Block } from '@replab/contracts';
import { pypiName } from '../notation.ts';
import { folderOf, resolvePath } from './files.ts';
import type { Findings } from './findings.ts';
import { shellCommandsOf } from './install-lines.ts';
import { importsOf, type Import } from './python-imports.ts';
import { isStandard, projectsFor } from './python-names.ts';

interface Unit {
  readonly code: string;
  readonly folder: string;
  readonly where: string;
}

/** Adds the projects that the blocks import, directly or through the paper's own modules. */
export function readPythonImports(found: Findings, blocks: readonly Block[]): void {
  const files = new Set(found.files.paths.filter((path) => path.endsWith('.py')));
  const written = blocks.flatMap(({ code }) =>
    [...code.matchAll(/(?:%%writefile|%%file|cat\b.{0,20}>) *([\w./-]+\.py)\b/g)].map(
      ([, path = '']) => path,
    ),
  );
  const local = new Set([...files, ...written].flatMap(modulePaths));
  const roots = new Set(['', 'src/']);
  const units: Unit[] = blocks
    .filter(({ language }) => language === 'python')
    .map(({ code, line }) => ({ code, folder: '', where: `The block at line ${line}` }));
  const follow = (path: string | undefined) => {
    if (path !== undefined && files.delete(path))
      units.push({ code: found.text(path), folder: folderOf(path), where: path });
  };
  for (const { command } of blocks.flatMap(shellCommandsOf)) {
    const script = /^(?:python[\d.]*|run)(?: -\w+)* (\S+\.py)\b/.exec(command)?.[1];
    if (script !== undefined) follow(resolvePath('', script));
  }

  // The list grows as modules are found.
  for (const { code, folder, where } of units) {
    for (const root of addedToPath(code)) roots.add(root);
    for (const imported of importsOf(code)) {
      const [, points = '', dotted = ''] = /^(\.*)(.*)$/.exec(imported.module) ?? [];
      const [top = ''] = dotted.split('.');
      if (!points && isStandard(top)) continue;
      // Within a package, a module beside the importer does not hide one from PyPI.
      const beside = local.has(`${folder}__init__`) ? [] : [folder];
      const root = points
        ? resolvePath(folder, '../'.repeat(points.length - 1))
        : [...beside, ...roots].find((one) => local.has(one + top));
      if (root === undefined) {
        if (!points) addImport(found, imported, where);
        continue;
      }
      const stems = ['', ...imported.names].flatMap((name) =>
        modulePaths(
          [root, ...dotted.split('.'), name]
            .join('/')
            .replace(/\/+/g, '/')
            .replace(/^\/|\/$/g, ''),
        ),
      );
      for (const stem of stems) [`${stem}.py`, `${stem}/__init__.py`].forEach(follow);
    }
  }
}

/** "a/b/c.py" gives "a", "a/b" and "a/b/c". */
function modulePaths(path: string): string[] {
  const parts = path.replace(/\.py$/, '').split('/');
  return parts.map((_, index) => parts.slice(0, index + 1).join('/'));
}

function addedToPath(code: string): string[] {
  return [
    ...code.matchAll(
      /(?:sys\.path\.(?:append|insert)|os\.chdir)\(.{0,200}?["']([^"'\n]+)["']|^%cd +(\S+)/gm,
    ),
  ].flatMap(([, quoted, bare]) => {
    const folder = resolvePath('', quoted ?? bare ?? '');
    return folder ? [`${folder}/`] : [];
  });
}

function addImport(found: Findings, { module, names, optional }: Import, where: string): void {
  const projects = projectsFor([module, ...names.slice(0, 1)].join('.'));
  if (
    projects.some(
      (name) =>
        found.has('packages', name) ||
        found.has('conda_packages', pypiName(name)) ||
        found.has('conda_packages', name.toLowerCase()),
    )
  )
    return;
  const [project] = projects;
  if (optional) found.leaveOut(where, `import ${module}`, 'the code goes on without it');
  else if (project === undefined)
    found.leaveOut(where, `import ${module}`, 'no package on PyPI is known to provide it');
  else found.add('packages', project, '*', where);
}
