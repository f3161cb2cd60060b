import type {
  AuditRecord,
  AuditVerdict,
  FailureMode,
  OutputResult,
  Problem,
} from '@replab/contracts';

/** What an audit's stages found. */
export interface Findings extends Pick<AuditRecord, 'blocks' | 'outputs' | 'claims'> {
  /** What kept it from running the blocks at all. */
  readonly obstacle: Problem | undefined;
  /** The block or file that each claim, by its id, is read from. */
  readonly claimed: ReadonlyMap<string, string>;
}

const VERDICT_BY_OBSTACLE: Partial<Record<FailureMode, AuditVerdict>> = {
  'malformed-manifest': 'manifest-error',
  'fetch-failure': 'inconclusive',
  'lab-fault': 'inconclusive',
};

/** The verdict, and the one problem that is most to blame for it. */
export function judgeAudit(findings: Findings): Pick<AuditRecord, 'verdict' | 'problem'> {
  const { obstacle, blocks, outputs, claims, claimed } = findings;
  if (obstacle)
    return { verdict: VERDICT_BY_OBSTACLE[obstacle.mode] ?? 'hard-failure', problem: obstacle };
  if (blocks.length === 0) return { verdict: 'no-code', problem: null };
  const late = blocks.find(({ status }) => status === 'timeout');
  if (late) return { verdict: 'hard-failure', problem: late.problem ?? null };

  const misses = [
    ...outputs
      .filter(({ match }) => !match)
      .map((output) => ({ of: output.name, problem: ofOutput(output) })),
    ...claims
      .filter(({ verdict }) => verdict !== 'replicated')
      .map((claim) => ({ of: claimed.get(claim.id), problem: ofClaim(claim) })),
  ].map(({ of, problem }) => ({ problem, block: blocks.find(({ name }) => name === of) }));
  const reproduced = blocks.filter(
    (block) => block.status === 'ok' && !misses.some((one) => one.block === block),
  );
  const [miss] = misses.map(({ problem, block }) => ({ ...problem, line: block?.line }));
  const isFull = reproduced.length === blocks.length && misses.length === 0;
  return {
    verdict: isFull ? 'full' : reproduced.length > 0 ? 'partial' : 'hard-failure',
    problem: blocks.find(({ status }) => status === 'failed')?.problem ?? miss ?? null,
  };
}

function ofOutput({ name, actual, second }: OutputResult): Problem {
  if (actual === null) {
    return {
      mode: 'output-missing',
      message: `The manifest declares the output "${name}", but no block of that name ran, and no such file was written.`,
      remedy: `Name the block with repro:${name} after its language, or correct [outputs].`,
    };
  }
  return second === undefined || second === actual
    ? {
        mode: 'output-mismatch',
        message: `The output "${name}" is not what the manifest declares, and was the same in two runs.`,
        remedy: `If the new result is right, declare ${actual}. If not, pin the versions that gave the old one.`,
      }
    : {
        mode: 'nondeterministic',
        message: `The output "${name}" is not what the manifest declares, and differs from run to run.`,
        remedy:
          'Seed what is random and print no times, or declare a [[claim]] with a tolerance in place of the digest.',
      };
}

function ofClaim({ id, verdict, reason }: AuditRecord['claims'][number]): Problem {
  const isRefuted = verdict === 'not-replicated';
  return {
    mode: isRefuted ? 'claim-mismatch' : 'output-missing',
    message: `The claim "${id}" ${isRefuted ? 'does not hold' : 'could not be measured'}. ${reason}`,
    remedy: isRefuted
      ? 'Correct the paper or its code, so that they agree.'
      : "Correct the claim's output and key in the manifest.",
  };
}
