import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  encodeText,
  type Installed,
  type Language,
  type Manifest,
  type Pins,
} from '@replab/contracts';
import { digestOf, removeFolder } from '@replab/workspace';
import type { Environment, Workplace } from '../workplace.ts';
import { obtain, type Shelf } from './cache.ts';
import { diskFull, failure, isDiskFull } from './failures.ts';
import { equipNode } from './node.ts';
import { hostFingerprint } from './programs.ts';
import { equipPython } from './python.ts';
import { equipR } from './r.ts';
import { provideRuntimes, type Needs } from './runtimes.ts';
import { siteOf } from './site.ts';
import { DOWNLOADS, ROOT, Workshop } from './workshop.ts';

const SHELF: Shelf = { name: 'environments', maxAgeMs: 86_400_000, maxBytes: 20 * 2 ** 30 };
/** The part of an entry that a sandbox sees. */
const FILES = 'files';

/** Builds what a paper's blocks run with, or finds it built. With `fresh` it asks the registries again. */
export async function buildEnvironment(
  place: Workplace,
  manifest: Manifest,
  languages: ReadonlySet<Language>,
  { fresh }: { fresh: boolean },
): Promise<Environment> {
  const { python, r, node, cuda } = manifest.runtime;
  if (cuda !== undefined && place.sandbox.gpus === 0) {
    throw failure(
      'lab-fault',
      `The paper needs CUDA ${cuda}, and this lab's sandboxes have no GPU.`,
      'Audit it on a machine with a GPU, and set gpus under [sandbox] in replab.toml.',
    );
  }
  const needs: Needs = {
    pins: { python, r, node },
    languages: [...languages].sort(),
    packages: sorted(manifest.packages),
    r_packages: sorted(manifest.r_packages),
    npm_packages: sorted(manifest.npm_packages),
    conda_packages: sorted(manifest.conda_packages),
  };
  try {
    const { folder, value } = await obtain(place, SHELF, {
      key: await keyOf(place, needs),
      fresh,
      make: (entry, all) => build(new Workshop({ ...place, ...all }, join(entry, FILES)), needs),
    });
    return { ...value, mounts: [{ source: join(folder, FILES), target: ROOT, writable: false }] };
  } catch (error) {
    throw isDiskFull(error) ? diskFull() : error;
  }
}

async function keyOf({ sandbox, settings }: Workplace, needs: Needs): Promise<string> {
  const { mirrors } = await siteOf(settings);
  const system = [sandbox.image ?? hostFingerprint(), process.version, process.arch];
  const registries = [mirrors.pypi, mirrors.conda, mirrors.cran, mirrors.npm].map(
    (one) => one?.url,
  );
  return digestOf(encodeText(JSON.stringify([needs, system, registries])));
}

async function build(shop: Workshop, needs: Needs) {
  await mkdir(shop.folder);
  const runtimes = await provideRuntimes(shop, needs);
  const [python, r, node] = (['python', 'r', 'node'] as const).map((name) => runtimes.get(name));
  if (python) await equipPython(shop, python, needs);
  if (r) await equipR(shop, r, needs.r_packages);
  if (node) await equipNode(shop, node, needs.npm_packages);
  await removeFolder(join(shop.folder, DOWNLOADS));

  const { env, path, interpreters } = shop;
  const value = { env, path, interpreters, installed: inOrder(shop.installed) };
  return { value, bytes: await sizeOf(shop.folder) };
}

function sorted(pins: Pins): Pins {
  return Object.fromEntries(Object.entries(pins).sort(byKey));
}

function inOrder(installed: readonly Installed[]): Installed[] {
  const distinct = new Map(installed.map((one) => [`${one.from} ${one.name} ${one.version}`, one]));
  return [...distinct].sort(byKey).map(([, one]) => one);
}

function byKey([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number {
  return a < b ? -1 : 1;
}

/** du follows no link, and still gives a total when it cannot read some folder. */
function sizeOf(folder: string): Promise<number> {
  return new Promise((measured) => {
    execFile('du', ['-sk', '--', folder], (_error, out) => measured((parseInt(out) || 0) * 1024));
  });
}
