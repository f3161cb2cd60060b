import { AuditVerdict, type AuditRecord, type FailureMode } from '@replab/contracts';
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';

/** As much of a record as a corpus's figures need. */
export type Tallied = Pick<
  AuditRecord,
  'verdict' | 'manifest' | 'tags' | 'seconds' | 'failure_mode'
>;

export interface Rate {
  readonly count: number;
  readonly of: number;
  /** With its 95% Wilson interval. All three are null if there is nothing to count among. */
  readonly rate: number | null;
  readonly low: number | null;
  readonly high: number | null;
}

export type CorpusSummary = ReturnType<typeof summarize>;

const Z_95 = 1.959963984540054;

export function summarize(papers: readonly Tallied[]) {
  // Neither of these says anything of whether a paper's code reproduces.
  const judged = papers.filter(
    ({ verdict }) => verdict !== 'inconclusive' && verdict !== 'no-code',
  );
  const fullAmong = (belongs: (paper: Tallied) => boolean) => {
    const group = judged.filter(belongs);
    return wilson(group.filter(({ verdict }) => verdict === 'full').length, group.length);
  };
  const count = (is: (paper: Tallied) => boolean) => papers.filter(is).length;
  const declared = fullAmong(({ manifest }) => manifest === 'declared');
  const inferred = fullAmong(({ manifest }) => manifest === 'inferred');
  const seconds = judged.map((paper) => paper.seconds).sort((a, b) => a - b);
  const modes = new Set<FailureMode>(papers.flatMap(({ failure_mode }) => failure_mode ?? []));
  return {
    total: papers.length,
    verdicts: AuditVerdict.options.map((verdict) => ({
      verdict,
      ...wilson(
        count((paper) => paper.verdict === verdict),
        papers.length,
      ),
    })),
    tags: [...new Set(judged.flatMap(({ tags }) => tags))]
      .sort()
      .map((tag) => ({ tag, ...fullAmong(({ tags }) => tags.includes(tag)) })),
    manifests: { declared, inferred, ...twoProportions(declared, inferred) },
    seconds: { median: quantile(seconds, 0.5), p95: quantile(seconds, 0.95) },
    failure_modes: [...modes]
      .sort()
      .map((mode) => ({ mode, count: count(({ failure_mode }) => failure_mode === mode) }))
      .sort((a, b) => b.count - a.count),
  };
}

export function wilson(count: number, of: number): Rate {
  if (of === 0) return { count, of, rate: null, low: null, high: null };
  const [rate, z2] = [count / of, Z_95 ** 2];
  const centre = (count + z2 / 2) / (of + z2);
  const half = (Z_95 * Math.sqrt(count * (1 - rate) + z2 / 4)) / (of + z2);
  return {
    count,
    of,
    rate,
    low: count === 0 ? 0 : centre - half,
    high: count === of ? 1 : centre + half,
  };
}

/** The pooled z-test, two-sided. It says nothing if a group is empty, or all papers fared alike. */
export function twoProportions(a: Rate, b: Rate): { z: number | null; p: number | null } {
  const pooled = (a.count + b.count) / (a.of + b.of);
  const z =
    (a.count / a.of - b.count / b.of) / Math.sqrt(pooled * (1 - pooled) * (1 / a.of + 1 / b.of));
  return Number.isFinite(z) ? { z, p: 2 * normalCdf(-Math.abs(z), 0, 1) } : { z: null, p: null };
}

/** Interpolated between neighbours, as R and NumPy do by default. */
function quantile(sorted: readonly number[], share: number): number | null {
  const place = (sorted.length - 1) * share;
  const [low, high] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return low === undefined || high === undefined ? null : low + (high - low) * (place % 1);
}
