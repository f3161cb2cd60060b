import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { PAPER } from '../support/agent.ts';
import { AGENT, gatesOn, ticketOf, type Gate } from './gates.ts';
import { DISK } from './host.ts';
import { RUNNERS, type Site } from './site.ts';

/** Longer than anything takes that does not hang. */
export const PATIENCE_MS = 150_000;
const TICK_MS = 200;
const NUDGE_MS = 2000;
const INPUTS = [
  '--paper',
  `${DISK}/paper.md`,
  '--data',
  `${DISK}/samples.txt`,
  '--agent',
  `command:${DISK}/agent`,
];

/** The lab's work, and the person who starts replications, comments on them and approves every checkpoint. */
export class Work {
  /** By name, the checkpoints at which each must stop. */
  readonly studies = new Map<string, string[]>();
  /** What the person was told is in the log: a name, a type and part of the data. */
  readonly acknowledged: { name: string; type: string; data?: object }[] = [];
  /** The tickets of the work that has been let through. */
  readonly admitted = new Set<string>();
  /** Hosts whose work a fault has taken charge of. */
  readonly reserved = new Set<string>();
  /** Until then, work goes on only when it is let through, and a replication that ends is replaced. */
  private isFree = false;
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly decided = new Set<string>();
  private comments = 0;
  private admittedAt = 0;

  constructor(
    private readonly site: Site,
    private readonly size: { replications: number; atOnce: number },
    private readonly fail: (error: Error) => void,
  ) {
    const { desk } = site.hosts;
    desk.write('paper.md', PAPER);
    desk.write('samples.txt', '1\n2\n3\n');
    desk.write('agent', AGENT, 0o755);
  }

  get unfinished() {
    const ended = this.site.witness.events.filter(({ type }) => type === 'replication.completed');
    return [...this.studies.keys()].filter((name) => !ended.some((event) => event.name === name));
  }

  /** How many sessions and verifications the log has as scheduled or started, and not ended. */
  get inFlight() {
    const steps = this.site.witness.events.filter(({ type }) =>
      /^(session|verification)\.(scheduled|finished|interrupted)$/.test(type),
    );
    return steps.reduce((count, { type }) => count + (type.endsWith('scheduled') ? 1 : -1), 0);
  }

  /** Sessions and verifications that wait to be let through, those of the oldest replication first. */
  waiting(): Gate[] {
    // A runner that was cut off has yet to learn what was taken from it.
    const taken = this.site.witness.events
      .filter(({ type }) => type.endsWith('.interrupted'))
      .map(({ name, data }) => ticketOf(name, data.start));
    return this.gates().filter(
      ({ ticket, host }) =>
        !this.admitted.has(ticket) && !taken.includes(ticket) && !this.reserved.has(host.name),
    );
  }

  admit(gate: Gate | undefined) {
    if (!gate?.open()) return;
    this.admitted.add(gate.ticket);
    this.admittedAt = performance.now();
  }

  /** Lets one more through, unless one has just gone. A lab that is stuck does not use them all up. */
  nudge() {
    if (performance.now() - this.admittedAt > NUDGE_MS) this.admit(this.waiting()[0]);
  }

  setFree() {
    this.isFree = true;
    this.admittedAt = performance.now();
  }

  /** Ends when the work is free and all is complete. */
  async attend(signal: AbortSignal) {
    const { replications, atOnce } = this.size;
    const needsMore = () =>
      this.studies.size < replications || (!this.isFree && this.unfinished.length < 2);
    while (needsMore() || this.unfinished.length > 0 || !this.isFree) {
      if (needsMore() && this.unfinished.length < atOnce) this.begin();
      for (const gate of this.gates()) {
        // A verification has several runs.
        if (this.isFree || this.admitted.has(gate.ticket)) this.admit(gate);
      }
      for (const event of this.site.witness.events) {
        if (event.type === 'checkpoint.opened') this.approve(event);
      }
      if (this.isFree && performance.now() - this.admittedAt > PATIENCE_MS) {
        throw new Error(`The work is stuck: ${this.unfinished.join(', ')}.`);
      }
      await setTimeout(TICK_MS, undefined, { signal });
    }
    await Promise.all(this.underWay.values());
  }

  /** It is not sent again, so it may be lost, unless it was acknowledged. */
  comment(name: string) {
    const text = `Remark ${++this.comments}.`;
    this.inBackground(text, async () => {
      const status = await this.post(`${name}/comment`, { text });
      if (status === 200)
        this.acknowledged.push({ name, type: 'comment.added', data: { excerpt: text } });
    });
  }

  private gates() {
    const hosts = [...RUNNERS, 'auditor'].map((name) => this.site.hosts[name]);
    return hosts.flatMap(gatesOn).sort((a, b) => a.name.localeCompare(b.name));
  }

  private begin() {
    const name = `study-${String(this.studies.size + 1).padStart(2, '0')}`;
    const isClose = this.studies.size % 2 === 1;
    this.studies.set(name, isClose ? ['plan', 'add', 'final'] : ['plan', 'final']);
    const involvement = isClose ? 'every-phase' : 'checkpoints-only';
    const words = [
      'init',
      ...INPUTS,
      '--scope',
      'The total',
      '--name',
      name,
      '--involvement',
      involvement,
    ];
    this.inBackground(name, async () => {
      for (let isFirst = true; ; isFirst = false) {
        const { code, err } = await this.site.attempt(this.site.hosts.desk, 'approver', words);
        if (code === 0) this.acknowledged.push({ name, type: 'replication.initialized' });
        if (code === 0 || (!isFirst && err.includes('already a replication'))) return;
        // The lab may be out of reach, but the command must say so.
        expect(code, err).toBe(3);
        await setTimeout(1000);
      }
    });
  }

  private approve({ name, number: opened, data: { checkpoint } }) {
    const key = `${name} ${opened}`;
    if (this.decided.has(key)) return;
    this.decided.add(key);
    this.inBackground(key, async () => {
      for (let isFirst = true; ; isFirst = false) {
        const status = await this.post(`${name}/approve`, { checkpoint, opened });
        if (status === 200)
          this.acknowledged.push({
            name,
            type: 'checkpoint.approved',
            data: { checkpoint, opened },
          });
        if (status === 200 || (!isFirst && status === 409)) return;
        expect([503, undefined], `The answer to approving ${key}`).toContain(status);
        await setTimeout(1000);
      }
    });
  }

  /** Gives the status, if an answer came. */
  private async post(path: string, json: object) {
    const { status, body } = await this.site.api(`replications/${path}`, json).catch(() => ({}));
    expect([200, 409, 503, undefined], `${path}: ${body}`).toContain(status);
    return status;
  }

  private inBackground(key: string, act: () => Promise<void>) {
    this.underWay.set(key, act().catch(this.fail));
  }
}
