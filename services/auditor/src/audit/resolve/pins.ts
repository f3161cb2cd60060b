import { satisfies } from '@renovatebot/pep440';
import semver from 'semver';

export type RuntimeName = 'python' | 'r' | 'node';

const BARE = /^v?\d[\w.!+-]*$/;

function isAny(pin: string | undefined): boolean {
  return pin === undefined || /^\s*\*?\s*$/.test(pin);
}

/** The one version that a package's pin allows, if there is only one. */
export function exactVersion(pin: string): string | undefined {
  const version = pin.trim().replace(/^===?\s*/, '');
  return BARE.test(version) ? version : undefined;
}

/** A package's pin with its operator, as pip and conda both read it. */
export function specifier(pin: string): string {
  if (isAny(pin)) return '';
  const text = pin.replace(/\s*([<>=!~,|]+)\s*/g, '$1').trim();
  return BARE.test(text) || /^[\d.]+\*$/.test(text) ? `==${text}` : text;
}

/** For a runtime, "3.11" stands for any 3.11.x. */
function runtimeSpecifier(pin: string): string {
  const series = /^(?:==?\s*)?v?(\d+(?:\.\d+)?)(?:\.[*x])?$/.exec(pin.trim())?.[1];
  return series ? `==${series}.*` : specifier(pin.trim().replace(/^=?v?(?=\d)/, ''));
}

export function meets(version: string, pin: string): boolean {
  return isAny(pin) || satisfies(version, specifier(pin), { prereleases: true });
}

/** To R, a dash in a version is a dot. */
export function meetsInR(version: string | undefined, pin: string): boolean {
  return version !== undefined && meets(version.replaceAll('-', '.'), pin.replaceAll('-', '.'));
}

export function runtimeMeets(name: RuntimeName, version: string, pin = '*'): boolean {
  if (name === 'node') return semver.satisfies(version, pin.replace(/^==/, '').replace(',', ' '));
  return meets(version, runtimeSpecifier(pin));
}

/** What to put after a runtime's name to ask conda for it. Undefined if the pin is not a version. */
export function condaRange(name: RuntimeName, pin = '*'): string | undefined {
  if (isAny(pin)) return '';
  if (name !== 'node') {
    const range = runtimeSpecifier(pin);
    if (!/^([<>=!~]+\d[\w.*]*,?)+$/.test(range)) return undefined;
    return range.replace(/^==(?=[\d.]+\*$)/, '=');
  }
  return semver
    .validRange(pin.replace(/^==/, '').replace(',', ' '))
    ?.replace(/-0\b/g, '')
    .replaceAll(' ', ',')
    .replaceAll('||', '|')
    .replace(/^(?=\d)/, '==');
}
