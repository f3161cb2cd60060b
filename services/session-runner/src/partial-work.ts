import { changedPaths, oneLine, ownerOf, type Digest, type Tree } from '@replab/contracts';
import { stepTitle, type Replication } from '@replab/replication';
import type { Briefing } from './brief.ts';
import { firstOf, titled } from './markdown.ts';

const PATHS_SHOWN = 30;

/** The tree from which the last session began, if that one was cut short or failed at this very turn. */
export function partialWorkSince(state: Replication, turn: Briefing['turn']): Digest | undefined {
  if (state.unfinished) return state.unfinished.since;
  const last = state.sessions.at(-1);
  if (last?.step !== turn.step || last.phase !== turn.phase) return undefined;
  if (last.outcome !== 'invalid' && last.outcome !== 'failed') return undefined;
  return state.commits.findLast(({ number }) => number < last.start)?.tree;
}

/** The part of a brief that names the files of a session that did not get to its end. */
export function partialWork({ state, turn, begunFrom, now }: Briefing): string[] {
  if (!begunFrom) return [];
  const { unfinished } = state;
  const { role } = unfinished?.turn ?? turn;
  const paths = describeChanges(begunFrom, now, (path) => ownerOf(path) === role);
  if (paths.length === 0 && !unfinished) return [];
  const why = unfinished
    ? `${stepTitle(state, unfinished.turn)} was interrupted, and that used no attempt. ${oneLine(unfinished.detail, 300)}`
    : 'The last attempt did not pass.';
  const advice = role === turn.role ? ' Check them and go on from there; do not start again.' : '';
  const dropped = (unfinished?.dropped ?? []).map(({ path, reason }) =>
    oneLine(`${path}: ${reason}`, 500),
  );
  return [
    '## Unfinished work',
    why,
    ...titled(
      `These files were kept, and may be half written.${advice}`,
      firstOf(paths, PATHS_SHOWN),
    ),
    ...titled('Not kept:', firstOf(dropped, PATHS_SHOWN)),
  ];
}

/** A line for each path that differs. The authors' code and the data, which can be thousands, come last. */
export function describeChanges(
  before: Tree,
  after: Tree,
  wanted: (path: string) => boolean = () => true,
): string[] {
  const isBulk = (path: string) => Number(/^(data|upstream)\//.test(path));
  return changedPaths(before, after)
    .filter(wanted)
    .sort((a, b) => isBulk(a) - isBulk(b))
    .map((path) => {
      const change = after.has(path) ? (before.has(path) ? 'changed' : 'new') : 'removed';
      return `${oneLine(path)} (${change})`;
    });
}
