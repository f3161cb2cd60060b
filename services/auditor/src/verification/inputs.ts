import { isWithin, type Claim, type ClaimInput, type Tree } from '@replab/contracts';
import { isCode } from '@replab/evidence';
import { isPerturbable } from '@replab/evidence/perturb';
import { JOBS_FOLDER } from '@replab/host';
import type { Site } from './site.ts';

const LEAST_TRUSTED_FIRST = ['assistant', 'download', 'job', 'human'] as const;
const NOTE =
  /(^|\/)((readme|licen[cs]e|copying|notes?|codebook|changelog)(\.txt)?|\.[^/]*)$|\.(md|rst|pdf|html?|tex|cff)$/i;

/** What a claim's declared inputs come to at a site. */
export interface Inputs {
  readonly declared: ClaimInput[];
  /** The data that the value must depend on. It is the Assistant's own only if there is no other. */
  readonly files: string[];
  /** The Assistant's own data beside those. */
  readonly own: string[];
  /** The human's own version of each file that the Assistant has changed or removed. */
  readonly originals: Tree;
  /** Whether one of them is there only once reproduce.sh has run. */
  readonly isGenerated: boolean;
}

/** `supplied` holds the files with which the human started the replication. */
export async function inputsOf(claim: Claim, site: Site, supplied: Tree): Promise<Inputs> {
  const fromHuman = new Set([...supplied.values()].map(({ digest }) => digest));
  const supplierOf = (file: string): ClaimInput['supplier'] => {
    const { entry } = site.files.get(file) ?? {};
    if (isFromJob(file)) return 'job';
    if (entry) return fromHuman.has(entry.digest) ? 'human' : 'assistant';
    return site.wasOnline && !supplied.has(file) ? 'download' : 'assistant';
  };

  const found = [];
  for (const path of claim.inputs) {
    const files = await filesOf(path, claim, site);
    const data = files.filter(isData);
    const suppliers = new Set((data.length > 0 ? data : files).map(supplierOf));
    const isGenerated = files.length === 0 && site.comesToExist(path);
    const originals = alteredUnder(path, site, supplied);
    const input: ClaimInput = {
      path,
      supplier:
        LEAST_TRUSTED_FIRST.find((supplier) => suppliers.has(supplier)) ??
        (isGenerated ? 'assistant' : 'nobody'),
      ...(originals.length > 0 && { altered: true }),
    };
    found.push({ input, data, originals, isGenerated });
  }

  const named = [...new Set(found.flatMap(({ data }) => data))].sort();
  const common = {
    declared: found.map(({ input }) => input),
    // The code may read more than the claim declares.
    originals: new Map([
      ...alteredUnder('data', site, supplied),
      ...found.flatMap(({ originals }) => originals),
    ]),
    isGenerated: found.some(({ isGenerated }) => isGenerated),
    own: [],
  };
  if (claim.evidence === 'jobs') {
    // The value has to come from what the jobs left, whatever else goes into it.
    if (named.some(isFromJob)) return { ...common, files: named.filter(isFromJob) };
    const declared = [...common.declared, { path: JOBS_FOLDER, supplier: 'job' } as const];
    return {
      ...common,
      declared,
      files: [...site.files.keys()].filter(isFromJob).filter(isData).sort(),
    };
  }
  const isOwn = (file: string) => supplierOf(file) === 'assistant' && !supplied.has(file);
  return named.every(isOwn)
    ? { ...common, files: named }
    : { ...common, files: named.filter((file) => !isOwn(file)), own: named.filter(isOwn) };
}

/** With job evidence, a path means what the jobs wrote there, if they wrote anything. */
async function filesOf(path: string, { evidence }: Claim, site: Site): Promise<string[]> {
  const present = [...site.files.keys()];
  const inJob = (file: string) => file.split('/').slice(3).join('/');
  const recorded = present.filter(
    (file) => evidence === 'jobs' && isFromJob(file) && isWithin(inJob(file), new Set([path])),
  );
  if (recorded.length > 0) return recorded;
  const places = new Set(await site.placesOf(path));
  return present.filter((file) => isWithin(file, places));
}

function alteredUnder(path: string, site: Site, supplied: Tree) {
  const place = new Set([path]);
  return [...supplied].filter(
    ([file, { digest, mode }]) =>
      mode !== 'symlink' &&
      isWithin(file, place) &&
      isData(file) &&
      site.files.get(file)?.entry?.digest !== digest,
  );
}

function isFromJob(path: string): boolean {
  return path.startsWith(`${JOBS_FOLDER}/`);
}

function isData(path: string): boolean {
  return !NOTE.test(path) && (isPerturbable(path) || !isCode(path));
}
