import { parseToml } from '@replab/contracts';
import { isTable } from '../source.ts';
import type { Findings } from './findings.ts';
import { addRequirement, NOT_FROM_A_REGISTRY, OTHER_INDEX } from './requirements.ts';
import { listOf, parsed, tableOf, textOf } from './values.ts';

export function readPyproject(found: Findings, path: string): void {
  const root = parsed(found, path, () => parseToml(found.open(path) ?? new Uint8Array(), path));
  const project = tableOf(root['project']);
  const poetry = tableOf(tableOf(root['tool'])['poetry']);
  const uv = tableOf(tableOf(root['tool'])['uv']);
  if ('requires-python' in project)
    found.interpreter('python', textOf(project['requires-python']), path);
  for (const requirement of listOf(project['dependencies']))
    addRequirement(found, textOf(requirement), path);
  for (const [name, value] of Object.entries(tableOf(poetry['dependencies']))) {
    if (name === 'python') found.interpreter('python', textOf(value), path);
    else
      for (const choice of Array.isArray(value) ? value : [value])
        addFromPoetry(found, name, choice, path);
  }
  for (const source of [...listOf(poetry['source']), ...listOf(uv['index'])]) {
    found.leaveOut(path, textOf(tableOf(source)['url'] ?? source), OTHER_INDEX);
  }
  for (const name of Object.keys(tableOf(uv['sources'])))
    found.leaveOut(path, `tool.uv.sources.${name}`, OTHER_INDEX);
  const groups = [
    project['optional-dependencies'],
    root['dependency-groups'],
    poetry['group'],
  ].flatMap((table) => Object.keys(tableOf(table)));
  if (groups.length > 0)
    found.note(`${path}: the optional groups (${groups.join(', ')}) were left out.`);
}

function addFromPoetry(found: Findings, name: string, value: unknown, path: string): void {
  const { version, extras, markers, python, optional } = isTable(value)
    ? value
    : tableOf({ version: value });
  if (version === undefined) {
    found.leaveOut(path, name, NOT_FROM_A_REGISTRY);
    return;
  }
  if (optional === true) {
    found.leaveOut(path, name, 'it is optional');
    return;
  }
  const pythons = typeof python === 'string' ? python.split(',') : [];
  const conditions = [
    ...(typeof markers === 'string' ? [`(${markers})`] : []),
    ...pythons.map((clause) => {
      const [, operator = '==', number = ''] =
        /^\s*([<>=!]=|[<>^~])?\s*(.*?)\s*$/.exec(clause) ?? [];
      return `python_version ${/[~^]/.test(operator) ? '>=' : operator} '${number}'`;
    }),
  ];
  const list = listOf(extras).map(textOf).join(',');
  const marker = conditions.length > 0 ? `; ${conditions.join(' and ')}` : '';
  found.add('packages', list ? `${name}[${list}]` : name, textOf(version) + marker, path);
}

export function readPackageJson(found: Findings, path: string): void {
  const root = parsed(found, path, () => JSON.parse(found.text(path).trim() || '{}'));
  const { node } = tableOf(root['engines']);
  if (node !== undefined) found.interpreter('node', textOf(node), path);
  for (const [name, version] of Object.entries({
    ...tableOf(root['devDependencies']),
    ...tableOf(root['dependencies']),
  })) {
    found.add('npm_packages', name, textOf(version), path);
  }
}

/** pyenv's `.python-version`, or Binder's `runtime.txt`: "python-3.11", "r-4.3-2024-01-10". */
export function readVersionFile(found: Findings, path: string): void {
  const line = found
    .text(path)
    .split('\n')
    .map((one) => one.replace(/#.*/, '').trim())
    .find(Boolean);
  if (line === undefined) return;
  const [, r, date] = /^r-(?:([\d.]+)-)?(\d{4}-\d\d-\d\d)$/i.exec(line) ?? [];
  if (date === undefined) {
    found.interpreter(/^r-/i.test(line) ? 'r' : 'python', line, path);
    return;
  }
  if (r !== undefined) found.interpreter('r', r, path);
  found.leaveOut(path, date, 'packages are not taken from a dated snapshot');
}
