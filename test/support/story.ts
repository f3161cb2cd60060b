import { createHash } from 'node:crypto';
import { EVENT_DATA, SIGNED_BY } from '@replab/contracts';
import { commitText, due, evolve, objectTo } from '@replab/replication';
import * as facts from './facts.ts';

const EPOCH = Date.UTC(2030, 0, 1);

/** A fact as the fold would meet it after `state`. Each commit gets a tree of its own. */
export function eventAfter(state, fact, signedBy) {
  const number = (state?.number ?? 0) + 1;
  const actor = SIGNED_BY[fact.type] === 'human' ? 'human:ada' : 'service:test';
  const tree = createHash('sha256').update(String(number)).digest('hex');
  const commit = { tree, state: facts.DIGEST, ...commitText(state, fact, actor) };
  const keptNothing = fact.type === 'session.interrupted' && !fact.data.kept;
  const data = EVENT_DATA[fact.type].parse({ ...fact.data, ...(!keptNothing && { commit }) });
  const time = new Date(EPOCH + number * 1000).toISOString();
  return { type: fact.type, data, number, time, actor, signedBy };
}

/**
 * A history, told one act at a time. An act gives a new story, in which the gate has done what is
 * due. An act that the state machine objects to throws its refusal.
 */
export class Story {
  constructor(readonly state) {}

  /** The scheduled work, the open checkpoint or the end: "execute fit #2", "checkpoint plan". */
  get at(): string {
    const { end, checkpoint, work } = this.state;
    if (end) return end.status;
    if (checkpoint) return `checkpoint ${checkpoint.id}`;
    if (work?.kind !== 'session') return work?.kind ?? 'nothing';
    return [work.step, work.phase, `#${work.attempt}`].filter(Boolean).join(' ');
  }

  /** Adds one event, and holds the gate back. */
  only(fact): Story {
    const objection = this.state && objectTo(this.state, fact);
    if (objection) throw objection;
    return this.slipIn(fact, SIGNED_BY[fact.type]);
  }

  /** Adds one event without asking, signed with a key of that role or not at all. */
  slipIn(fact, signedBy?): Story {
    return new Story(evolve(this.state, eventAfter(this.state, fact, signedBy)));
  }

  add(fact): Story {
    const story = this.only(fact);
    const next = due(story.state);
    return next ? story.only(next) : story;
  }

  /** Starts the scheduled work, unless it is running. */
  start(): Story {
    return this.state.work?.hold ? this : this.only(facts.started(this.state));
  }

  session(outcome, overrides = {}): Story {
    return this.during((state) => facts.sessionFinished(state, outcome, overrides));
  }

  sessions(...outcomes): Story {
    return outcomes.reduce((story, outcome) => story.session(outcome), this);
  }

  spend(usage): Story {
    return this.during(({ work }) => facts.metered(work.hold.start, usage));
  }

  interrupt(cause, more = {}): Story {
    return this.during((state) => facts.interrupted(state, cause, more));
  }

  job(overrides = {}): Story {
    return this.during((state) => facts.jobFinished(state, overrides));
  }

  verify(verdict): Story {
    return this.during((state) => facts.verificationFinished(state, verdict));
  }

  approve(overrides = {}): Story {
    return this.add(facts.approved(this.state, overrides));
  }

  reject(message?): Story {
    return this.add(facts.rejected(this.state, message));
  }

  budget(changes): Story {
    const budgets = { ...this.state.budgets, ...changes };
    return this.add({ type: 'budget.changed', data: { budgets } });
  }

  run(max_sessions = null): Story {
    return this.add({ type: 'run.requested', data: { max_sessions } });
  }

  pause(): Story {
    return this.add({ type: 'replication.paused', data: {} });
  }

  resume(): Story {
    return this.add({ type: 'replication.resumed', data: {} });
  }

  cancel(message?): Story {
    return this.add({ type: 'replication.cancelled', data: { message } });
  }

  comment(excerpt): Story {
    const data = { path: 'comments/note.md', digest: facts.DIGEST, excerpt };
    return this.add({ type: 'comment.added', data });
  }

  times(count, act): Story {
    return count === 0 ? this : act(this).times(count - 1, act);
  }

  private during(factFor): Story {
    const running = this.start();
    return running.add(factFor(running.state));
  }
}

const STRAIGHT_ON = { review: 'approve', 'peer-review': 'accept' };

/** A new replication that has gone well up to `place`. Its phases are `data` and `fit`. */
export function given(place: string, charter = {}): Story {
  const data = facts.charter(charter);
  let story = new Story(undefined).add({ type: 'replication.initialized', data });
  while (story.at.replace(/ #1$/, '') !== place) {
    const { checkpoint, work, end } = story.state;
    if (end) throw new Error(`The replication never came to ${place}.`);
    if (checkpoint) story = story.approve();
    else if (work.kind === 'verification') story = story.verify('replicated');
    else story = story.session(STRAIGHT_ON[work.step] ?? 'done');
  }
  return story;
}
