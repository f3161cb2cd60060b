import {
  oneLine,
  Role,
  type Actor,
  type Commit,
  type Fact,
  type PathProblem,
} from '@replab/contracts';
import { narrate, type Narration } from './narration.ts';
import type { Replication } from './state.ts';
import { agentFor, agentName, currentPhase } from './status.ts';

const AUTHOR_NAMES = {
  advisor: 'Advisor',
  ra: 'Research Assistant',
  reviewer: 'Reviewer',
  lab: 'replab',
};

/** The message and the author of the commit that a fact causes. */
export function commitText(
  before: Replication | undefined,
  fact: Fact,
  actor: Actor,
): Pick<Commit, 'message' | 'author'> {
  const { by, headline, detail } = narrate(before, fact);
  const phase = before ? currentPhase(before) : null;
  const role = Role.safeParse(by).data;
  const agent = before && role && agentFor(before, role);
  const trailers = [
    `Role: ${by === 'init' ? 'human' : by}`,
    ...(phase === null ? [] : [`Phase: ${oneLine(phase)}`]),
    ...(agent ? [`Agent: ${oneLine(agentName({ agent }))}`] : []),
    `Event: ${(before?.number ?? 0) + 1}`,
  ];
  const paragraphs = [
    `[${by}] ${headline}`,
    oneLine(detail, 4000),
    'dropped' in fact.data ? listed('Dropped', fact.data.dropped ?? []) : '',
    'unrendered' in fact.data ? listed('No PDF', fact.data.unrendered) : '',
    trailers.join('\n'),
  ];
  return { message: `${paragraphs.filter(Boolean).join('\n\n')}\n`, author: author(by, actor) };
}

function listed(label: string, problems: readonly PathProblem[]): string {
  return problems.map(({ path, reason }) => oneLine(`${label} ${path}: ${reason}`, 400)).join('\n');
}

function author(by: Narration['by'], actor: Actor): Commit['author'] {
  if (by !== 'human' && by !== 'init') {
    return { name: AUTHOR_NAMES[by], email: `${by}@replab.invalid` };
  }
  const name = actor.startsWith('human:') ? actor.slice('human:'.length) : '';
  return { name: oneLine(name.replace(/[<>]/g, '')) || 'Human', email: 'human@replab.invalid' };
}
