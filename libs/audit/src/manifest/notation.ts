/**
 * What counts as a name or a version in each registry. These end up as arguments and as lines of
 * requirement files, so each reader gives the one spelling that replab uses, or undefined.
 */

export const PACKAGE_TABLES = ['packages', 'r_packages', 'npm_packages', 'conda_packages'] as const;
export type PackageTable = (typeof PACKAGE_TABLES)[number];
export const INTERPRETERS = ['python', 'r', 'node'] as const;
export type Interpreter = (typeof INTERPRETERS)[number];

export const MAX_PACKAGES = 1000;
const MAX_LENGTH = 300;

/** Installers take a word with one of these endings for a file. */
const FILE_ENDING = /\.(whl|zip|tgz|tbz|txz|tlz|tar|tar\.\w+|conda)(?![\w.-])/i;
const PYPI_NAME = /^[a-z\d]([\w.-]*[a-z\d])?$/i;
const PEP_440 =
  /^(\d+!)?\d+(\.\d+)*([-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?\d*)?(-\d+|[-_.]?(post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(\+[a-z\d]+([-_.][a-z\d]+)*)?$/i;
const NUMBERS = /^\d+(\.\d+){0,2}$/;
const SEMVER_RANGE =
  /^(\^|~|[<>]=?|=)?(\d+|[x*])(\.(\d+|[x*])){0,2}(-[a-z\d.-]+)?(\+[a-z\d.-]+)?$/i;

const MARKER_SIDE = String.raw`(?:python_(?:full_)?version|os_name|sys_platform|platform_(?:release|system|version|machine|python_implementation)|implementation_(?:name|version)|extra|'(?:[\w.*+][\w.*+-]* ?){0,1}(?: [\w.]+)*')`;
const COMPARISON = new RegExp(`${MARKER_SIDE} ?(?:[<>=!~]=|[<>]|(?:not )?in) ?${MARKER_SIDE}`, 'g');

/** A project's name as PyPI compares it, without any extras. */
export function pypiName(name: string): string {
  return name
    .replace(/\[.*/s, '')
    .trim()
    .replace(/[-_.]+/g, '-')
    .toLowerCase();
}

/** The same for every spelling of one package's name. */
export function packageId(table: PackageTable, name: string): string {
  return table === 'packages' ? pypiName(name) : name;
}

export function extrasOf(name: string): string[] {
  return (
    /\[(.*)\]$/
      .exec(name)?.[1]
      ?.split(',')
      .map((extra) => extra.trim()) ?? []
  );
}

export function withExtras(name: string, extras: readonly string[]): string {
  const unique = [...new Set(extras.map(pypiName))].sort();
  return pypiName(name) + (unique.length > 0 ? `[${unique.join(',')}]` : '');
}

function isPlain(text: string): boolean {
  return text.length <= MAX_LENGTH && /^[ -~]*$/.test(text) && !FILE_ENDING.test(text);
}

export function readName(table: PackageTable, typed: string): string | undefined {
  const name = typed.trim();
  if (!isPlain(name)) return undefined;
  switch (table) {
    case 'packages': {
      const parts = [name.replace(/ *\[[^[\]]*\]$/, ''), ...extrasOf(name)];
      return parts.every((part) => PYPI_NAME.test(part))
        ? withExtras(name, parts.slice(1))
        : undefined;
    }
    case 'r_packages':
      return /^[a-z][a-z\d.]*[a-z\d]$/i.test(name) ? name : undefined;
    case 'npm_packages':
      return /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/i.test(name) ? name : undefined;
    case 'conda_packages':
      return /^\w[\w.-]*$/.test(name) ? name.toLowerCase() : undefined;
  }
}

export function readVersion(table: PackageTable, typed: string): string | undefined {
  const version = typed.replace(/\p{Zs}+/gu, ' ').trim();
  if (!isPlain(version)) return undefined;
  if (/^(\*|any|latest|)$/i.test(version)) return '*';
  switch (table) {
    case 'packages':
      return pypiVersion(version);
    case 'r_packages':
      return clauses(version, /^\d+([.-]\d+)*$/);
    case 'npm_packages':
      return npmVersion(version);
    case 'conda_packages': {
      const choices = version.split('|').map((choice) => clauses(choice, /^\d[\w.!+]*$/));
      return choices.includes(undefined)
        ? undefined
        : choices.join('|').replace(/==(?=[^,|]*\*)/g, '');
    }
  }
}

/** "3.11.7", "3.11", a range, or "*". */
export function readInterpreter(name: Interpreter, typed: string): string | undefined {
  const version = typed
    .trim()
    .replace(/^(c?python|r|node(js)?)[ -]?(?=v?\d)/i, '')
    .replace(/^=* *v?(\d+(\.\d+)?)(\.[*x])+$/i, '$1');
  if (!isPlain(version)) return undefined;
  if (/^(\*|any|latest|)$/i.test(version)) return '*';
  return name === 'node' ? npmVersion(version) : clauses(version, NUMBERS);
}

/** Comparisons with commas between them. One that asks for a single version is that version. */
function clauses(text: string, number: RegExp): string | undefined {
  const read = text.split(',').map((clause) => {
    const [, given = '', version = ''] =
      /^(===|[<>=!~]=|[<>=^~]|) *v?(.*)$/i.exec(clause.trim()) ?? [];
    const operator = given === '' || given === '=' ? '==' : given;
    const stem = version.replace(/\.[*x]$/, '');
    if (!number.test(stem)) return undefined;
    if (operator === '^' || operator === '~') return compatibleRange(operator, stem);
    return operator + stem + (stem !== version && /^[=!]=$/.test(operator) ? '.*' : '');
  });
  return read.includes(undefined) ? undefined : read.join(',').replace(/^==(?=[^=,*]+$)/, '');
}

/** Poetry's "^1.2" and "~1.2", which pip does not know. */
function compatibleRange(operator: '^' | '~', version: string): string {
  const parts = (/^[\d.]*\d/.exec(version)?.[0] ?? '').split('.').map(Number);
  const fixed = operator === '~' ? 1 : parts.findIndex((part) => part > 0);
  const last = fixed < 0 ? parts.length - 1 : Math.min(fixed, parts.length - 1);
  return `>=${version},<${[...parts.slice(0, last), (parts[last] ?? 0) + 1].join('.')}`;
}

function pypiVersion(text: string): string | undefined {
  const [range = '', marker, ...rest] = text.split(';').map((part) => part.trim());
  const bare = range.replace(/^\((.*)\)$/, '$1');
  const version = /^\*?$/.test(bare) ? '*' : clauses(bare, PEP_440);
  if (version === undefined || marker === undefined) return version;
  const condition = marker.replaceAll('"', "'");
  return rest.length === 0 && isMarker(condition) ? `${version}; ${condition}` : undefined;
}

function isMarker(marker: string): boolean {
  if (marker.includes('#')) return false;
  let shape = marker.replace(COMPARISON, '#');
  for (let before = ''; before !== shape;) {
    before = shape;
    shape = shape.replace(/\( ?# ?\)|# ?(and|or) ?#/g, '#');
  }
  return shape === '#';
}

function npmVersion(text: string): string | undefined {
  const version = text.replace(/^=* *v?(?=\d)/i, '').replace(/([<>=^~]) *v?/g, '$1');
  const words = version.split(/ *\|\| *| - | +/);
  return words.every((word) => SEMVER_RANGE.test(word)) ? version : undefined;
}
