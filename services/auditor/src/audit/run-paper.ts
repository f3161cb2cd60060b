import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  changesBetween,
  isRefusal,
  isTreePath,
  oneLine,
  plural,
  Refusal,
  type Blobs,
  type Block,
  type BlockResult,
  type Digest,
  type Manifest,
  type Tree,
} from '@replab/contracts';
import { MAX_OUTPUT_BYTES } from '@replab/evidence';
import type { Mount } from '@replab/sandbox';
import { capture, checkout, hashOnly, readUntrusted } from '@replab/workspace';
import { executeBlocks } from './execute/execute.ts';
import type { Environment, Workplace } from './workplace.ts';

/** All that it takes to run a paper. */
export interface Setting {
  readonly blobs: Blobs;
  readonly tree: Tree;
  readonly blocks: readonly Block[];
  readonly manifest: Manifest;
  readonly environment: Environment;
  readonly datasets: readonly Mount[];
  readonly blockSeconds: number;
}

/** One run of all its blocks. Both maps go by the name of a block, or else of a file. */
export interface PaperRun {
  readonly results: BlockResult[];
  readonly digests: ReadonlyMap<string, Digest>;
  /** Of what claims are read from. A file that is too large has a refusal. */
  readonly contents: ReadonlyMap<string, Uint8Array | Refusal | undefined>;
}

const MAX_OUTPUTS_PROPOSED = 100;

/** With `wantsAll`, every file that the blocks write gets a digest, and not only the declared ones. */
export async function runPaper(
  place: Workplace,
  { blobs, tree, manifest, ...setting }: Setting,
  { run, wantsAll }: { readonly run: number; readonly wantsAll: boolean },
): Promise<PaperRun> {
  const folder = join(place.folder, `run-${run}`);
  const workspace = join(folder, 'workspace');
  const isFile = (name: string) =>
    isTreePath(name) && !setting.blocks.some((block) => block.name === name);
  const declared = Object.keys(manifest.outputs).filter(isFile);
  const claimed = manifest.claims.map(({ output }) => output).filter(isFile);
  // The author's own copy of a result must not pass for this run's.
  const base = new Map(
    [...tree].filter(([path]) => !declared.includes(path) && !claimed.includes(path)),
  );
  await checkout(blobs, base, workspace);
  for (const path of [...declared, ...claimed].filter((name) => tree.has(name))) {
    await mkdir(join(workspace, path, '..'), { recursive: true });
  }

  const { network, cuda } = manifest.runtime;
  const { results, stdouts } = await executeBlocks(
    { ...place, folder, key: `${place.key}-${run}` },
    {
      ...setting,
      workspace,
      network: network && place.settings.audit.allow_network,
      gpus: cuda !== undefined,
    },
  );

  const digests = await digestsOf(blobs, workspace, base, wantsAll ? ['.'] : declared);
  for (const { name, status, stdout_sha256 } of results) {
    if (name !== null && status === 'ok' && stdout_sha256) digests.set(name, stdout_sha256);
  }
  const contents = new Map<string, Uint8Array | Refusal | undefined>(stdouts);
  for (const path of claimed) {
    contents.set(path, await readUntrusted(workspace, path, MAX_OUTPUT_BYTES).catch(ifTooLarge));
  }
  return { results, digests, contents };
}

/** Of the files at those places that are new or changed. None of them is stored. */
async function digestsOf(blobs: Blobs, workspace: string, base: Tree, only: readonly string[]) {
  const digests = new Map<string, Digest>();
  if (only.length === 0) return digests;
  const captured = await capture(hashOnly(blobs), workspace, { base, only }).catch(ifTooLarge);
  if (captured instanceof Refusal) return digests;
  for (const [path, entry] of changesBetween(base, captured.tree)) {
    if (entry && entry.mode !== 'symlink') digests.set(path, entry.digest);
  }
  return digests;
}

function ifTooLarge(error: unknown): Refusal {
  if (!isRefusal(error, 'too-large')) throw error;
  return error;
}

/** The outputs that are worth declaring: those that two runs gave alike. Blocks come before files. */
export function steadyOutputs(first: PaperRun, second: PaperRun) {
  const all = [...first.digests].reverse();
  const steady = all.filter(([name, digest]) => second.digests.get(name) === digest);
  const varying = all.filter((output) => !steady.includes(output)).map(([name]) => name);
  const unnamed = first.results.filter(
    ({ name, stdout_tail }) => name === null && stdout_tail,
  ).length;
  const notes = [
    varying.length > 0 &&
      `These differ from run to run, so the manifest has no digest of them: ${oneLine(varying.join(', '), 400)}.`,
    steady.length > MAX_OUTPUTS_PROPOSED &&
      `The manifest declares only ${MAX_OUTPUTS_PROPOSED} outputs.`,
    unnamed > 0 &&
      `The manifest has no digest of ${plural(unnamed, 'block')} without a name. Put repro:NAME after a fence's language.`,
  ];
  return {
    outputs: Object.fromEntries(steady.slice(0, MAX_OUTPUTS_PROPOSED).reverse()),
    notes: notes.filter((note) => note !== false),
  };
}
