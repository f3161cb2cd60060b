import { mkdir, readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { encodeText, errorCode, explain, oneLine, type Digest } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { digestOf, digestOfFile } from '@replab/workspace';
import { cached } from './cache.ts';
import { CapsuleTrouble, inTime, type Capsule } from './capsule.ts';
import { capsuleUrl, download, titleOf } from './download.ts';
import { digestOfEntries, listCapsule, stampOf, topOf, unreadable } from './listing.ts';
import { Once } from './once.ts';
import { isDamage, isGzip } from './tar.ts';
import { unpack } from './unpack.ts';

const IS_URL = /^https?:\/\//i;
/** What the system says to members whose names clash or cannot be. */
const BAD_NAMES = ['EEXIST', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];

const opening = new Once<Capsule>();
/** By folder. Reading a large one again for every attempt would take longer than many attempts do. */
const measured = new Map<string, { stamp: string; digest: Digest }>();

/** `source` is a folder's absolute path or a base URL, of which only a download can tell. */
export async function hasCapsule(source: string, id: string): Promise<boolean> {
  return IS_URL.test(source) || (await find(source, id)) !== undefined;
}

export function openCapsule(
  lab: Lab,
  source: string,
  id: string,
  signal: AbortSignal,
): Promise<Capsule> {
  const late = (rest: string) => new CapsuleTrouble('no-capsule', `${oneLine(id)} ${rest}`);
  const open = IS_URL.test(source) ? openRemote : openLocal;
  const key = JSON.stringify([lab.home.root, source, id]);
  return opening.do(key, { signal, tell: () => undefined }, (all) =>
    inTime(lab.settings.bench.prepare_minutes, all.signal, late, (timed) =>
      open(lab, source, id, timed),
    ),
  );
}

async function find(source: string, id: string) {
  if (/^\.{0,2}$|\//.test(id)) return undefined;
  for (const ending of ['', '.tar.gz', '.tgz']) {
    const path = join(source, id + ending);
    const stats = await stat(path, { bigint: true }).catch(() => undefined);
    if (stats && (ending ? stats.isFile() : stats.isDirectory())) return { path, stats };
  }
  return undefined;
}

async function openLocal(lab: Lab, source: string, id: string, signal: AbortSignal) {
  const found = await find(source, id);
  if (!found) {
    const name = oneLine(id);
    throw new CapsuleTrouble(
      'no-capsule',
      `${source} has no ${name}/, ${name}.tar.gz or ${name}.tgz. Put the capsule there, or correct --capsules.`,
    );
  }
  const { path, stats } = found;
  if (stats.isDirectory()) return openFolder(await realpath(path), signal);
  return cached(lab, { origin: path, version: stampOf(stats) }, (work) =>
    openArchive(path, path, work, signal),
  );
}

function openRemote(lab: Lab, source: string, id: string, signal: AbortSignal) {
  const url = capsuleUrl(source, id, lab.settings.bench.capsules_url);
  const title = titleOf(url);
  return cached(lab, { origin: title + url.search, version: 'download' }, async (work) => {
    const file = join(work, 'download');
    await download(lab, url, file, signal);
    return openArchive(file, title, work, signal).catch((cause: unknown) => {
      // A server that gives no length can break off unnoticed, but gzip knows its own end.
      if (!(cause instanceof Truncated)) throw cause;
      throw new Error(`The download of ${title} broke off. Try again.`, { cause });
    });
  });
}

async function openFolder(path: string, signal: AbortSignal): Promise<Capsule> {
  const folder = await topOf(path).catch(unreadable);
  const entries = await listCapsule(folder);
  if (entries.length === 0) throw empty(path);
  const stamps = entries.map((entry) => entry.path + stampOf(entry.stats));
  const stamp = digestOf(encodeText(stamps.join('\0')));
  const known = measured.get(folder);
  const digest =
    known?.stamp === stamp ? known.digest : await digestOfEntries(folder, entries, signal);
  measured.set(folder, { stamp, digest });
  return { folder, digest };
}

class Truncated extends CapsuleTrouble {}

async function openArchive(file: string, title: string, work: string, signal: AbortSignal) {
  const words = (why: string) =>
    `${title} cannot be unpacked: ${why}. Fetch it again, or pack it with \`tar -czf\`.`;
  if (!(await isGzip(file).catch(unreadable))) {
    throw new CapsuleTrouble('no-capsule', words('it is not a gzip file'));
  }
  const into = join(work, 'unpacked');
  await mkdir(into);
  const folder = await unpack(file, into, signal).catch((error: unknown) => {
    const code = errorCode(error) ?? '';
    if (error instanceof CapsuleTrouble) throw error;
    if (code === 'Z_BUF_ERROR') throw new Truncated('no-capsule', words('it is cut short'));
    if (!isDamage(error) && !BAD_NAMES.includes(code)) throw error;
    const why = oneLine(explain(error).replaceAll(`${into}/`, ''));
    throw new CapsuleTrouble('no-capsule', words(why));
  });
  if ((await readdir(folder)).length === 0) throw empty(title);
  return { folder, digest: await digestOfFile(file, signal) };
}

function empty(title: string): CapsuleTrouble {
  const message = `${title} is empty. A capsule has code/, data/ and results/; see docs/capsules.md.`;
  return new CapsuleTrouble('no-capsule', message);
}
