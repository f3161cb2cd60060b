import type { Pins } from '@replab/contracts';
import {
  excerptOf,
  listed,
  mentioned,
  replaced,
  sentencesOf,
  unavailable,
  unbuilt,
} from './blame.ts';
import { exactVersion, meetsInR } from './pins.ts';
import type { Program } from './programs.ts';
import { ROOT, SCRIPTS, versionsIn, type Workshop } from './workshop.ts';

/** Gives R its packages: from CRAN, those that neither the sandbox nor conda-forge had. */
export async function equipR(shop: Workshop, r: Program, pins: Pins): Promise<void> {
  shop.interpreters.r = r.path;
  let versions = await listPackages(shop, r, pins);
  const missing = unmet(pins, versions);
  if (missing.length > 0) {
    await installFromCran(shop, r, Object.fromEntries(missing));
    versions = await listPackages(shop, r, pins);
  }
  for (const [name, pin] of unmet(pins, versions)) throw replaced(name, pin, versions.get(name));
  shop.record('cran', versions);
}

export async function missingInR(shop: Workshop, r: Program, pins: Pins): Promise<Pins> {
  return Object.fromEntries(unmet(pins, await listPackages(shop, r, pins)));
}

function unmet(pins: Pins, versions: ReadonlyMap<string, string>): [string, string][] {
  return Object.entries(pins).filter(([name, pin]) => !meetsInR(versions.get(name), pin));
}

async function listPackages(shop: Workshop, r: Program, pins: Pins): Promise<Map<string, string>> {
  const names = Object.keys(pins);
  const odd = names.find((name) => !/^[a-z][a-z\d.]*$/i.test(name));
  if (odd !== undefined) throw unavailable(odd, 'CRAN');
  if (names.length === 0) return new Map();
  return versionsIn(await shop.ask('R packages', [r.path, `${SCRIPTS}/list-packages.R`, ...names]));
}

async function installFromCran(shop: Workshop, r: Program, pins: Pins): Promise<void> {
  const what = listed(pins);
  const words = Object.entries(pins).map(([name, pin]) =>
    [name, exactVersion(pin)].filter(Boolean).join('='),
  );
  shop.place.tell(`Installing ${what} from CRAN`);
  shop.env['R_LIBS'] = `${ROOT}/r`;
  const outcome = await shop.fetch(`${what} from CRAN`, [
    r.path,
    `${SCRIPTS}/install-packages.R`,
    ...words,
  ]);
  if (outcome.exitCode === 0) return;

  const said = sentencesOf(outcome);
  const absent = /CRAN has no (.*)|((?:dependenc|package)\w* ‘[^.]*? not available)/.exec(said);
  if (absent) throw unavailable(mentioned(pins, absent[0]), 'CRAN', excerptOf(outcome));
  throw unbuilt(mentioned(pins, /Failed to build .*/.exec(said)?.[0] ?? ''), excerptOf(outcome));
}
