import { randomUUID } from 'node:crypto';
import {
  encodeText,
  encodeTree,
  EVENT_DATA,
  EVENT_TYPE_PREFIX,
  LAYOUT,
  schemaVersionOf,
  SIGNED_BY,
} from '@replab/contracts';
import { signingAuthor } from '@replab/host';
import { commitText, due, evolve, objectTo, stateFile } from '@replab/replication';
import { digestOf } from '@replab/workspace';
import pMap from 'p-map';
import * as facts from '../support/facts.ts';

const SYLLABLES = [...'bdfgklmnprstvz'].flatMap((first) => [...'aiou'].map((last) => first + last));
export const VOCABULARY_SIZE = 50_000;
const TAGS = 200;
const EPOCH = Date.UTC(2024, 0, 1);
const HOUR_MS = 3_600_000;
/** How many words each text has. */
const LENGTHS = { title: 8, scope: 20, claim: 10, plan: 150, phase: 150, report: 500, review: 100 };

/** The word of a rank, from 1. A word is drawn about once in `11 * rank`. */
export function wordOfRank(rank: number): string {
  const digits = [0, 1, 2].map((place) => Math.floor(rank / SYLLABLES.length ** place));
  return `${digits.map((digit) => SYLLABLES[digit % SYLLABLES.length]).join('')}k`;
}

/** The tag of a rank, from 1 to 199. */
export function tagOfRank(rank: number): string {
  return `field-${rank}`;
}

/**
 * Adds `count` signed replications to a lab, numbered from `from`, and gives their names. Of every
 * 100, about 90 are completed, 3 abandoned, and the rest at a checkpoint or in a session. The same
 * number always gives the same texts, so a lab can be filled in steps. With `finished`, all are completed.
 */
export async function populate(
  lab,
  count: number,
  { from = 0, publicShare = 0.5, finished = false, requestsPerSession = 1 } = {},
) {
  const authors = {
    human: await signingAuthor(lab, 'human', 'human:ada'),
    auditor: await signingAuthor(lab, 'auditor', 'service:auditor'),
  };
  const empty = (await lab.bus.blobs.put(encodeTree(new Map()))).digest;
  const transcript = (await lab.bus.blobs.put(encodeText('{}\n'))).digest;
  const numbers = Array.from({ length: count }, (_, index) => from + index);
  const one = async (number) => {
    const draw = new Draw(number);
    const teller = new Teller(lab, authors, draw, EPOCH + number * HOUR_MS);
    await teller.tell(number, { empty, transcript }, { finished, requestsPerSession });
    const { name } = teller.state;
    if (draw.share() < publicShare) {
      const data = { kind: 'replication', publish: [], withhold: [] };
      await lab.listings.change(name, authors.human, () => ({ type: 'listing.published', data }));
    }
    return name;
  };
  return pMap(numbers, one, { concurrency: 32 });
}

/** Seeded choices. */
class Draw {
  private seed: number;

  constructor(number: number) {
    this.seed = (parseInt(digestOf(encodeText(String(number))).slice(0, 7), 16) % 2147483646) + 1;
  }

  share(): number {
    return (this.seed = (this.seed * 48271) % 2147483647) / 2147483647;
  }

  /** Rank r comes about 1/r as often as rank 1. */
  rank(size: number): number {
    return Math.floor(size ** this.share());
  }

  /** The earlier, the likelier. */
  among(...choices) {
    return choices[Math.floor(this.share() ** 2 * choices.length)];
  }

  text(kind: keyof typeof LENGTHS): string {
    return Array.from({ length: LENGTHS[kind] }, () => wordOfRank(this.rank(VOCABULARY_SIZE))).join(
      ' ',
    );
  }
}

/** Writes one history as the store would, but reads nothing back. */
class Teller {
  state;
  private head;
  private readonly files = new Map();
  private tree;
  private readonly lab;
  private readonly authors;
  private readonly draw: Draw;
  private timeMs: number;

  constructor(lab, authors, draw: Draw, timeMs: number) {
    [this.lab, this.authors, this.draw, this.timeMs] = [lab, authors, draw, timeMs];
  }

  async tell(number: number, blobs, { finished, requestsPerSession }): Promise<void> {
    const { draw } = this;
    const title = draw.text('title');
    this.tree = blobs.empty;
    const data = facts.charter({
      id: randomUUID(),
      name: `${title.split(' ')[0]}-${number}`,
      scope: draw.text('scope'),
      tags: [...new Set([draw.rank(TAGS), draw.rank(TAGS)].map(tagOfRank))],
      paper: { path: 'paper/paper.md', title, sha256: digestOf(encodeText(title)) },
      budgets: { tokens: 5_000_000 },
    });
    await this.add({ type: 'replication.initialized', data }, { 'paper/paper.md': title });
    const fate = Math.max(draw.share(), finished ? 1 : 0);
    while (!this.state.end) {
      const { checkpoint, work } = this.state;
      const next = due(this.state);
      if (next) await this.add(next);
      else if (checkpoint?.id === (fate < 0.02 ? 'plan' : fate < 0.04 && 'final')) return;
      else if (checkpoint) await this.add(facts.approved(this.state));
      else if (!work.hold) {
        const started = facts.started(this.state);
        await this.add({ ...started, data: { ...started.data, prompts: blobs.empty } });
      } else if (work.kind === 'verification') await this.verify();
      else if (work.step === 'execute' && fate >= 0.04 && fate < 0.1) {
        if (fate < 0.07) return;
        await this.add({ type: 'replication.cancelled', data: {} });
      } else await this.finishSession(blobs.transcript, requestsPerSession);
    }
  }

  private async finishSession(transcript: string, requests: number): Promise<void> {
    const { draw } = this;
    const { step, phase, hold, attempt } = this.state.work;
    for (let request = 0; request < requests; request++) {
      const tokens = Math.floor((draw.share() * 100_000) / requests);
      await this.add(
        facts.metered(hold.start, { input_tokens: tokens, cost_usd: tokens / 200_000 }),
      );
    }
    const claim = (id) => facts.claim({ id, statement: draw.text('claim') });
    const latex = (body) =>
      `\\documentclass{article}\n\\begin{document}\n${body}\n\\end{document}\n`;
    const [outcome, more, files] = {
      plan: () => [
        'done',
        { claims: ['slope', 'intercept', 'fit'].map(claim) },
        { [LAYOUT.plan]: draw.text('plan') },
      ],
      workplan: () => ['done', { phases: [{ id: 'fit', title: 'Fit the models' }] }],
      execute: () => [
        attempt === 1 && draw.share() < 0.15 ? 'failed' : 'done',
        {},
        { [LAYOUT.phaseReport(phase)]: draw.text('phase') },
      ],
      review: () => ['approve'],
      synthesis: () => ['done', {}, { [LAYOUT.finalReport]: latex(draw.text('report')) }],
      'peer-review': () => [
        draw.among('accept', 'major-revisions', 'reject'),
        { grade: draw.among('A', 'B+', 'B', 'C') },
        { [LAYOUT.peerReview]: draw.text('review') },
      ],
    }[step]();
    await this.add(facts.sessionFinished(this.state, outcome, { ...more, transcript }), files);
  }

  private async verify(): Promise<void> {
    const result = this.draw.among(
      'replicated',
      'not-replicated',
      'partially-replicated',
      'inconclusive',
    );
    const isMixed = result === 'partially-replicated';
    const { type, data } = facts.verificationFinished(this.state, isMixed ? 'replicated' : result);
    if (isMixed) Object.assign(data.measurements[1], { verdict: 'not-replicated', measured: 0.1 });
    await this.add({ type, data: { ...data, result } });
  }

  private async add(fact, texts: Record<string, string> = {}): Promise<void> {
    const { state, lab } = this;
    const objection = state && objectTo(state, fact);
    if (objection) throw objection;
    const writes = [];
    const put = (bytes) => (writes.push(lab.bus.blobs.put(bytes)), digestOf(bytes));
    for (const [path, text] of Object.entries(texts)) {
      this.files.set(path, { mode: 'file', digest: put(encodeText(text)), size: text.length });
      this.tree = put(encodeTree(this.files));
    }
    const signedBy = SIGNED_BY[fact.type];
    const { actor = 'service:populate', signer } = this.authors[signedBy] ?? {};
    const time = new Date((this.timeMs += Math.floor(this.draw.share() * 600_000))).toISOString();
    const stamp = { type: fact.type, number: (state?.number ?? 0) + 1, time, actor, signedBy };
    const eventWith = (commit?) => ({
      ...stamp,
      data: EVENT_DATA[fact.type].parse({ ...fact.data, commit }),
    });
    let commit;
    if ('commit' in EVENT_DATA[fact.type].shape) {
      commit = { tree: this.tree, state: this.tree, ...commitText(state, fact, actor) };
      commit.state = put(encodeText(stateFile(evolve(state, eventWith(commit)))));
    }
    const event = eventWith(commit);
    this.state = evolve(state, event);
    await Promise.all(writes);
    const draft = {
      ...{ source: `urn:replab:replication:${this.state.id}`, type: EVENT_TYPE_PREFIX + fact.type },
      ...{ time, schemaversion: schemaVersionOf(fact), actor, data: event.data },
    };
    const { name } = this.state;
    this.head = await lab.bus.log.append({ kind: 'replication', name }, this.head, draft, signer);
    if (!this.head) throw new Error(`The lab has ${name} already.`);
  }
}
