import { posix } from 'node:path';
import { decodeText, type Pins } from '@replab/contracts';
import { readUntrusted } from '@replab/workspace';
import semver from 'semver';
import {
  conflict,
  excerptOf,
  listed,
  mentioned,
  replaced,
  sentencesOf,
  unavailable,
  unbuilt,
} from './blame.ts';
import { lacks } from './failures.ts';
import { findTool, type Program } from './programs.ts';
import { ROOT, type Workshop } from './workshop.ts';

const MODULES = 'npm/node_modules';
const MAX_LOCK_BYTES = 16 * 1024 * 1024;
const OPTIONS = [
  ...['--prefix', `${ROOT}/npm`, '--no-audit', '--no-fund', '--no-update-notifier'],
  ...['--fetch-retries=1', '--fetch-retry-mintimeout=200', '--fetch-timeout=120000'],
];

export async function equipNode(shop: Workshop, node: Program, pins: Pins): Promise<void> {
  shop.interpreters.javascript = node.path;
  // The sandbox's PATH has the lab's Node last.
  if (node.path.startsWith('/opt/replab/bin/')) shop.path.unshift(posix.dirname(node.path));
  const specs = Object.entries(pins).map(([name, pin]) => `${name}@${pin}`);
  if (specs.length === 0) return;

  const what = listed(pins);
  const npm = await findTool(shop, 'npm');
  if (!npm) throw lacks('npm', `to install ${what}`);
  shop.place.tell(`Installing ${what} from npm`);
  const outcome = await shop.fetch(what, [npm, 'install', ...OPTIONS, '--', ...specs]);
  if (outcome.exitCode !== 0) {
    const [said, excerpt] = [sentencesOf(outcome), excerptOf(outcome)];
    const blamed = mentioned(pins, said.replaceAll('node_modules/', ' '));
    if (/ code (E404|ETARGET|ENOVERSIONS|EINVALID\w+|EBADPLATFORM)/.test(said)) {
      throw unavailable(blamed, 'npm', excerpt);
    }
    throw said.includes(' code ERESOLVE') ? conflict(blamed, excerpt) : unbuilt(blamed, excerpt);
  }

  const versions = await listPackages(shop.folder);
  for (const [name, pin] of Object.entries(pins)) {
    const version = versions.get(`node_modules/${name}`);
    const exact = semver.clean(pin);
    if (!version || (exact && exact !== semver.clean(version))) throw replaced(name, pin, version);
  }
  shop.record(
    'npm',
    [...versions].map(([path, version]) => [path.replace(/.*node_modules\//, ''), version]),
  );
  shop.env['NODE_PATH'] = `${ROOT}/${MODULES}`;
  shop.path.push(`${ROOT}/${MODULES}/.bin`);
}

/** Versions by path, from npm's note of what it put on the disk. */
async function listPackages(folder: string): Promise<Map<string, string>> {
  const bytes = await readUntrusted(folder, `${MODULES}/.package-lock.json`, MAX_LOCK_BYTES);
  try {
    const { packages } = JSON.parse(decodeText(bytes ?? new Uint8Array())) as {
      packages: Record<string, { version?: unknown }>;
    };
    return new Map(
      Object.entries(packages).flatMap(([path, { version }]) =>
        typeof version === 'string' ? [[path, version]] : [],
      ),
    );
  } catch {
    return new Map();
  }
}
