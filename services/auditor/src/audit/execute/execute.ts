import { rm } from 'node:fs/promises';
import type { Block, BlockResult } from '@replab/contracts';
import { MAX_OUTPUT_BYTES } from '@replab/evidence';
import { INSTANCE } from '@replab/host';
import type { Mount, RunResult } from '@replab/sandbox';
import { secondsSince } from '../seconds.ts';
import type { Environment, Workplace } from '../workplace.ts';
import type { Ending } from './kernel.ts';
import { layOut } from './layout.ts';
import { intoPieces, type Piece } from './pieces.ts';
import { Printout } from './printout.ts';
import { diagnose } from './problem.ts';
import { Session } from './session.ts';

const WORKSPACE = '/workspace';
const START_SECONDS = 600;
const EXIT_SECONDS = 5;

export interface ExecutionRequest {
  readonly blocks: readonly Block[];
  /** A host folder, which becomes the working directory. */
  readonly workspace: string;
  readonly environment: Environment;
  readonly datasets: readonly Mount[];
  readonly network: boolean;
  readonly gpus: boolean;
  readonly blockSeconds: number;
}

export interface Execution {
  readonly results: BlockResult[];
  /** The start of what each named block printed, as far as a claim is read from it. */
  readonly stdouts: Map<string, Uint8Array>;
}

interface Run {
  readonly piece: Piece;
  readonly ending: Ending;
  readonly printed: Pick<
    BlockResult,
    'stdout_sha256' | 'stderr_sha256' | 'stdout_tail' | 'stderr_tail' | 'seconds'
  >;
}

/** Runs a paper's blocks in order in one fresh sandbox, or in another if a block brings it down. */
export async function executeBlocks(
  place: Workplace,
  request: ExecutionRequest,
): Promise<Execution> {
  const pieces = intoPieces(request.blocks);
  const results: BlockResult[] = [];
  const stdouts = new Map<string, Uint8Array>();
  place.signal.throwIfAborted();
  while (results.length < pieces.length && results.at(-1)?.status !== 'timeout') {
    const { runs, result } = await runInSandbox(place, request, pieces, results.length, stdouts);
    for (const { piece, ending, printed } of runs) {
      const excused = ending.how === 'failed' && piece.block.mayFail;
      if (ending.how === 'ok' || excused) {
        results.push({ ...identify(piece.block), status: 'ok', ...printed });
        continue;
      }
      const problem = diagnose(ending, {
        ...{ pieces, piece, stderr: printed.stderr_tail, blockSeconds: request.blockSeconds },
        network: { asked: request.network, lab: place.settings.sandbox.network },
        outOfMemory: result.outOfMemory,
        // Podman's count is lost when the lab ends a sandbox.
        killsAreCounted: hasMemoryLimit(place) && result.ended === 'exited',
      });
      const status = ending.how === 'timeout' ? 'timeout' : 'failed';
      results.push({ ...identify(piece.block), status, ...printed, problem });
    }
  }
  return { results: results.concat(request.blocks.slice(results.length).map(skipped)), stdouts };
}

/** Runs the blocks from `from` on, for as long as the sandbox lasts. */
async function runInSandbox(
  place: Workplace,
  { workspace, environment, datasets, network, gpus, blockSeconds }: ExecutionRequest,
  pieces: readonly Piece[],
  from: number,
  stdouts: Map<string, Uint8Array>,
): Promise<{ runs: Run[]; result: RunResult }> {
  const left = pieces.slice(from);
  const layout = await layOut(place.folder, left, environment);
  const session = new Session(place.sandbox, layout, {
    ...layout.spec,
    key: `${place.key}-execute-${from}`,
    owner: INSTANCE,
    workdir: WORKSPACE,
    mounts: [
      ...layout.spec.mounts,
      ...datasets,
      { source: workspace, target: WORKSPACE, writable: true },
    ],
    network: network ? place.settings.sandbox.network : 'none',
    gpus,
    timeoutMs: (START_SECONDS + left.length * blockSeconds) * 1000,
    signal: place.signal,
  });

  const runs: Run[] = [];
  let result: RunResult;
  try {
    await session.started();
    for (const piece of left) {
      place.tell(`Running block ${piece.index + 1} of ${pieces.length}`);
      runs.push(await runBlock(session, piece, blockSeconds, stdouts));
      if (session.over) break;
    }
  } finally {
    result = await session
      .close(Math.min(EXIT_SECONDS, blockSeconds))
      .finally(() => rm(layout.folder, { recursive: true, force: true }));
  }
  return { runs, result };
}

async function runBlock(
  session: Session,
  piece: Piece,
  seconds: number,
  stdouts: Map<string, Uint8Array>,
): Promise<Run> {
  const { name } = piece.block;
  const [stdout, stderr] = [new Printout(name === null ? 0 : MAX_OUTPUT_BYTES), new Printout()];
  const startedAt = performance.now();
  const ending = await session.run(piece, { stdout, stderr }, seconds);
  if (name !== null) stdouts.set(name, stdout.head());
  const printed = {
    stdout_sha256: stdout.digest(),
    stderr_sha256: stderr.digest(),
    seconds: secondsSince(startedAt),
    stdout_tail: stdout.tail(),
    stderr_tail: stderr.tail(),
  };
  return { piece, ending, printed };
}

function hasMemoryLimit({ sandbox }: Workplace): boolean {
  // A limit that is not set counts as enforced, and then has no number.
  return sandbox.limits.some(
    ({ name, enforced, value }) => name === 'memory' && enforced && /\d/.test(value),
  );
}

function identify({ line, cell, language, name }: Block) {
  return { line, ...(cell !== undefined && { cell }), language, name };
}

export function skipped(block: Block): BlockResult {
  const nothing = { stdout_sha256: null, stderr_sha256: null, stdout_tail: '', stderr_tail: '' };
  return { ...identify(block), status: 'skipped', seconds: 0, ...nothing };
}
