import type { Findings } from './findings.ts';

const BASE = new Set(
  'base compiler datasets graphics grDevices grid methods parallel splines stats stats4 tcltk tools utils'.split(
    ' ',
  ),
);
const STRING_OR_COMMENT =
  /#.*|[rR](["'])(-*)[([{][^]*?(?:[)\]}]\2\1|$)|"(?:[^"\\]|\\[^])*"?|'(?:[^'\\]|\\[^])*'?|`[^`\n]*`/g;
const STRING = /"(\d+)"/g;
const CALL =
  /(?<![\w.$])(library|require|loadNamespace|p_load|install\.packages|install_(?:version|github|gitlab|git|url|local|bitbucket)|(?:BiocManager|renv)::install|pak::pkg_install)\s*\(((?:[^()]|\([^()]*\)){0,5000})\)/g;

/** Adds the packages that R code loads, names before `::`, or installs. */
export function readRCode(found: Findings, source: string, where: string): void {
  // Each string gives way to its number, so that nothing in it passes for code.
  const strings: string[] = [];
  const code = source.replace(STRING_OR_COMMENT, (token) =>
    token.startsWith('#') ? '' : `"${strings.push(token.slice(1, -1)) - 1}"`,
  );
  const stringsIn = (text: string) =>
    [...text.matchAll(STRING)].map(([, index]) => strings[Number(index)] ?? '');
  const add = (name: string, version = '*') => {
    const inConda = ['r', 'bioconductor'].some((prefix) =>
      found.has('conda_packages', `${prefix}-${name.toLowerCase()}`),
    );
    if (!BASE.has(name) && !inConda) found.add('r_packages', name, version, where);
  };
  const vectors = new Map(
    [...code.matchAll(/(?<![\w.])([\w.]+)\s*(?:<-|=)\s*c\(([^()]*)\)/g)].map(
      ([, name = '', items = '']) => [name, stringsIn(items)],
    ),
  );
  const namesIn = (argument: string) => vectors.get(argument) ?? stringsIn(argument);

  for (const [, callee = '', list = ''] of code.matchAll(CALL)) {
    const all = (list.match(/(?:\([^()]*\)|[^,()])+/g) ?? []).map((one) =>
      one.trim().replace(/^(package|pkgs|version)\s*=\s*/, ''),
    );
    const [first = '', second = ''] = all.filter((one) => !/^[\w.]+\s*=/.test(one));
    const loaded = (argument: string) =>
      /^[\w.]+$/.test(argument) && !list.includes('character.only')
        ? [argument]
        : namesIn(argument);
    if (callee === 'library' || callee === 'require') for (const name of loaded(first)) add(name);
    else if (callee === 'p_load')
      for (const name of all.filter((one) => !one.includes('=')).flatMap(loaded)) add(name);
    else if (callee === 'install_version')
      for (const name of namesIn(first)) add(name, stringsIn(second)[0]);
    else if (/^(install_|BiocManager)/.test(callee))
      found.leaveOut(where, `${callee} ${namesIn(first).join(' ')}`, 'it is not from CRAN');
    else {
      const names = namesIn(first);
      if (names.length === 0 && callee === 'install.packages')
        found.leaveOut(where, `${callee}(${first.replace(STRING, '…')})`, 'its names are computed');
      for (const [name = '', version] of names.map((one) => one.split('@'))) add(name, version);
    }
  }
  for (const [, list = ''] of code.matchAll(
    /\b[lsv]apply\(\s*([\w.]+|c\([^()]*\))\s*,\s*(?:library|require)\b/g,
  )) {
    for (const name of namesIn(list)) add(name);
  }
  for (const [, name = ''] of code.matchAll(
    /(?<![\w.])([a-zA-Z][\w.]*):::?(?!:|install|pkg_install)/g,
  ))
    add(name);
}
