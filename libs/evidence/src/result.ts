import type { Claim, Measurement, Result, Verdict } from '@replab/contracts';

/** What the verdicts come to. A claim with no measurement counts as not run. */
export function overallResult(
  claims: readonly Claim[],
  measurements: readonly Measurement[],
): Result {
  const verdicts = new Map(measurements.map(({ claim, verdict }) => [claim, verdict]));
  const is = (verdict: Verdict) => (claim: Claim) => verdicts.get(claim.id) === verdict;
  const [isReplicated, isRefuted] = [is('replicated'), is('not-replicated')];
  const marked = claims.filter(({ headline }) => headline);
  const headlines = marked.length > 0 ? marked : claims;

  if (!claims.some(isReplicated)) return claims.some(isRefuted) ? 'not-replicated' : 'inconclusive';
  if (claims.every(isReplicated)) return 'replicated';
  if (!headlines.some(isReplicated) && headlines.some(isRefuted)) return 'not-replicated';
  return 'partially-replicated';
}
