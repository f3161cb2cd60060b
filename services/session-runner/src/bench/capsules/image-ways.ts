import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, normalize, relative } from 'node:path';
import { decodeText, encodeText, explain, oneLine, Refusal } from '@replab/contracts';
import { INSTANCE, type Lab } from '@replab/host';
import {
  buildConfined,
  EngineSaidNo,
  follow,
  hostOf,
  parseAllowedHost,
  portOf,
  readSite,
  Router,
  type Engine,
} from '@replab/sandbox';
import { digestOf, readUntrusted } from '@replab/workspace';
import { textMember, writeTar, type Member } from '@replab/workspace/tar';
import { CapsuleTrouble, type Capsule } from './capsule.ts';
import { findSavedImage, loadSavedImage } from './image-archive.ts';
import { digestOfEntries, isExecutable, isLitter, listCapsule, type Entry } from './listing.ts';
import type { Instructions } from './reproducing.ts';

const MAX_TEXT_BYTES = 2 ** 20;
const CONTEXT = 'environment';

/** One way to get a capsule's image, which the engine then knows as `image`. */
export interface Way {
  readonly activity: string;
  readonly image: string;
  readonly take: (engine: Engine, onLine: (line: string) => void) => Promise<void>;
}

/** The ways that the capsule offers, the best first. */
export async function waysToImage(
  lab: Lab,
  capsule: Capsule,
  told: Instructions,
  signal: AbortSignal,
): Promise<Way[]> {
  const name = told.isMadeLocally ? undefined : told.run?.image;
  const ways = [
    await byLoading(capsule, told, signal),
    name === undefined ? undefined : byPulling(lab, name, signal),
    await byBuilding(lab, capsule, told, name, signal),
  ];
  return ways.filter((way) => way !== undefined);
}

export async function readText(folder: string, path: string): Promise<string | undefined> {
  const bytes = await readUntrusted(folder, path, MAX_TEXT_BYTES).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    throw new CapsuleTrouble('no-environment', `${error.message} Shorten it.`);
  });
  return bytes && decodeText(bytes);
}

function tagFor(...content: unknown[]): string {
  return `localhost/replab-capsule:${digestOf(encodeText(JSON.stringify(content))).slice(0, 32)}`;
}

/** By capsule, since finding out means reading whole archives. */
const savedImages = new Map<string, Awaited<ReturnType<typeof findSavedImage>>>();

async function byLoading(capsule: Capsule, told: Instructions, signal: AbortSignal) {
  const { folder, digest } = capsule;
  const key = `${folder} ${digest}`;
  if (!savedImages.has(key)) {
    let found;
    for (const path of await archivesIn(folder, told.archive)) {
      found ??= await findSavedImage(join(folder, path), told.run?.image, signal);
    }
    savedImages.set(key, found);
  }
  const saved = savedImages.get(key);
  if (!saved) return undefined;
  const image = tagFor('load', digest);
  return {
    activity: `loading ${oneLine(relative(folder, saved.file))}`,
    image,
    take: (engine, onLine) => loadSavedImage(engine, saved, image, { signal, onLine }),
  } satisfies Way;
}

async function archivesIn(folder: string, named: string | undefined): Promise<string[]> {
  if (named !== undefined) {
    const path = normalize(named);
    const files = (await listCapsule(folder)).filter(({ stats }) => stats.isFile());
    if (files.some((file) => file.path === path)) return [path];
  }
  const top = await readdir(folder, { withFileTypes: true });
  const hasContext = top.some((one) => one.name === CONTEXT && one.isDirectory());
  const inner = hasContext ? await readdir(join(folder, CONTEXT), { withFileTypes: true }) : [];
  return [...top, ...inner]
    .filter((one) => one.isFile() && /\.(tar|tar\.gz|tgz)$/.test(one.name) && !isLitter(one.name))
    .map((one) => relative(folder, join(one.parentPath, one.name)))
    .sort();
}

function byPulling(lab: Lab, image: string, signal: AbortSignal): Way {
  return {
    activity: `pulling ${image}`,
    image,
    async take({ client }, onLine) {
      if (lab.settings.sandbox.network === 'none') {
        throw new EngineSaidNo('This lab has network = "none".');
      }
      const registry = registryOf(image);
      if (registry) await checkAddress(lab, `https://${registry}`);
      // Without a tag, Docker would pull every tag.
      const tagged = /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
      await follow(await client.pull(tagged, { abortSignal: signal }), onLine);
    },
  };
}

function registryOf(image: string | undefined): string | undefined {
  return /^([^/]*[.:][^/]*|localhost)\//.exec(image ?? '')?.[1];
}

/** The engine fetches these itself, from the host's network, so the address rule is applied first. */
async function checkAddress({ settings: { sandbox }, env }: Lab, address: string): Promise<void> {
  const url = URL.parse(address);
  if (!url || sandbox.network === 'direct') return;
  if (sandbox.network === 'none') throw new EngineSaidNo('This lab has network = "none".');
  const { proxies } = await readSite(sandbox, env);
  const isSecure = url.protocol === 'https:';
  await new Router(sandbox.allow_hosts.map(parseAllowedHost), proxies.except)
    .route(hostOf(url), portOf(url), isSecure ? proxies.https : proxies.http)
    .catch((error: unknown) => {
      throw new EngineSaidNo(explain(error));
    });
}

async function byBuilding(
  lab: Lab,
  { folder }: Capsule,
  told: Instructions,
  published: string | undefined,
  signal: AbortSignal,
): Promise<Way | undefined> {
  const dockerfile = await readText(folder, `${CONTEXT}/Dockerfile`);
  if (dockerfile === undefined) return undefined;
  const entries = await listCapsule(folder, CONTEXT);
  // Code Ocean's newer Dockerfiles leave the base's registry to whoever builds them.
  const registry = /^ARG REGISTRY_HOST\s*$/m.test(dockerfile) && registryOf(told.run?.image);
  const variables = { ...(registry && { REGISTRY_HOST: registry }), ...told.buildArguments };
  const tag = tagFor('build', await digestOfEntries(folder, entries, signal), variables, published);
  return {
    activity: `building ${CONTEXT}/Dockerfile`,
    image: tag,
    async take(engine, onLine) {
      for (const line of dockerfile.replace(/\\[ \t]*\n/g, ' ').match(/^[ \t]*ADD\s.*/gim) ?? []) {
        for (const url of line.match(/https?:\/\/[^\s"']+/g) ?? []) await checkAddress(lab, url);
      }
      await buildConfined({
        ...{ engine, dockerfile, variables, tag, onLine, signal, owner: INSTANCE },
        options: await lab.home.sandboxOptions(lab.settings, lab.env),
        context: (text, alone) => writeTar(contextOf(folder, alone ? [] : entries, text)),
      });
    },
  };
}

function* contextOf(top: string, entries: readonly Entry[], dockerfile: string): Generator<Member> {
  yield textMember('Dockerfile', dockerfile);
  for (const entry of entries) {
    const { path, stats, target } = entry;
    const name = relative(CONTEXT, path);
    if (name === 'Dockerfile') continue;
    if (stats.isDirectory()) yield { header: { name, type: 'directory', mode: 0o755 } };
    if (target?.startsWith(`${CONTEXT}/`)) {
      yield { header: { name, type: 'symlink', linkname: relative(dirname(path), target) || '.' } };
    }
    if (!stats.isFile()) continue;
    // The Dockerfile runs postInstall by its name, and an export as a zip loses its permission.
    const mode = isExecutable(entry) || name === 'postInstall' ? 0o755 : 0o644;
    const header = { name, mode, size: Number(stats.size), mtime: stats.mtime };
    yield { header, content: createReadStream(join(top, path)) };
  }
}
