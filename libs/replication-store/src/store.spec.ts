import { generateKeyPairSync } from 'node:crypto';
import { decodeText, encodeText } from '@replab/contracts';
import { due, stateFile } from '@replab/replication';
import { getTree } from '@replab/workspace';
import { describe, expect, it, vi } from 'vitest';
import { history, note, startBus } from '../../../test/support/bus.ts';
import {
  approved,
  charter,
  metered,
  rejected,
  sessionFinished,
  started,
} from '../../../test/support/facts.ts';
import { ReplicationStore } from './store.ts';

const NAME = 'budworm';
const SERVICE = { actor: 'service:test' } as const;
const newKey = () => generateKeyPairSync('ed25519').privateKey;
const pause = () => ({ type: 'replication.paused', data: {} });

/** A real log that holds one new replication. */
async function startLab() {
  const { bus, anotherBus, outsider } = await startBus();
  const store = new ReplicationStore(bus);
  const author = async (role, actor) => ({
    actor,
    signer: await bus.keyring.enrol(role, actor, newKey()),
  });
  const human = await author('human', 'human:ada');
  const auditor = await author('auditor', 'service:auditor');
  const file = async (text) => ({ mode: 'file', ...(await bus.blobs.put(encodeText(text))) });
  await store.create(human, charter(), new Map([['paper/paper.txt', await file('A paper.')]]));

  return {
    ...{ bus, store, human, auditor, file, outsider },
    anotherStore: async () => new ReplicationStore(await anotherBus()),
    events: (name = NAME) => bus.log.read(history(name)),
    async reachPlanCheckpoint(name = NAME) {
      const changes = new Map([['plan/plan.md', await file('A plan.')]]);
      const finished = (state) => ({ ...sessionFinished(state, 'done'), changes });
      for (const decide of [due, started, finished]) await store.change(name, SERVICE, decide);
      return store.change(name, SERVICE, due);
    },
    /** Appends behind the store's back, as any service could. */
    async slipIn(draft, signer) {
      const head = (await bus.log.read(history(NAME))).at(-1);
      await bus.log.append(history(NAME), head, { ...note(), ...draft }, signer);
    },
  };
}

describe('writing', () => {
  it('returns the very state that another process reads back', async () => {
    const lab = await startLab();
    await lab.reachPlanCheckpoint();
    const written = await lab.store.change(NAME, lab.human, (state) => approved(state));
    expect(written.next).toMatchObject({ step: 'workplan' });
    expect(await (await lab.anotherStore()).load(NAME)).toEqual(written);
  });

  it('fixes the files, message, author and state file of each commit in its event', async () => {
    const { bus, store, human, reachPlanCheckpoint } = await startLab();
    await reachPlanCheckpoint();
    await store.change(NAME, human, (state) => rejected(state));

    const commits = [];
    for (const { event, after } of await store.reader(NAME).advance()) {
      const { commit } = event.data;
      if (!commit) continue;
      expect(decodeText(await bus.blobs.get(commit.state))).toBe(stateFile(after));
      const paths = [...(await getTree(bus.blobs, commit.tree)).keys()];
      commits.push([commit.author.name, commit.message.split('\n')[0], ...paths]);
    }
    const both = ['paper/paper.txt', 'plan/plan.md'];
    expect(commits).toEqual([
      ['ada', '[init] Replicate Budworm phenology', 'paper/paper.txt'],
      ['Advisor', '[advisor] Plan: DONE', ...both],
      ['replab', '[lab] Checkpoint plan: OPEN', ...both],
      ['ada', '[human] Checkpoint plan: REJECTED', ...both],
    ]);
  });

  it('signs decisions and nothing else', async () => {
    const { store, human, events } = await startLab();
    await store.change(NAME, human, () => ({ type: 'run.requested', data: { max_sessions: 1 } }));
    await store.change(NAME, human, pause);
    const signers = (await events()).map(({ envelope }) => envelope.signer);
    expect(signers).toEqual([human.signer.id, undefined, human.signer.id]);
  });

  it('appends nothing when there is nothing to decide', async () => {
    const { store, events } = await startLab();
    expect(await store.change(NAME, SERVICE, () => undefined)).toMatchObject({ number: 1 });
    expect(await events()).toHaveLength(1);
  });

  it('reads nothing back while it is the only writer', async () => {
    const { bus, store } = await startLab();
    const read = vi.spyOn(bus.log, 'read');
    for (const decide of [due, started, () => metered(3, { input_tokens: 5 })]) {
      await store.change(NAME, SERVICE, decide);
    }
    expect(read).not.toHaveBeenCalled();
    expect((await store.load(NAME)).number).toBe(4);
  });

  it.each([
    ['to do nothing', (state) => (state.work ? started(state) : undefined)],
    ['a refusal', (state) => (state.work ? started(state) : metered(3, {}))],
    ['an event that is outdated', (state) => (state.work ? started(state) : due(state))],
  ])('decides again if what it last saw would lead to %s', async (_, decide) => {
    const { store, anotherStore } = await startLab();
    await (await anotherStore()).change(NAME, SERVICE, due);
    expect((await store.change(NAME, SERVICE, decide)).work.hold).toMatchObject({ start: 3 });
  });

  it('appends nothing that the state machine objects to, or that readers could not parse', async () => {
    const { store, human, events } = await startLab();
    await expect(
      store.change(NAME, human, (state) => approved(state, { checkpoint: 'plan', opened: 1 })),
    ).rejects.toMatchObject({ code: 'wrong-state' });
    await expect(
      store.change(NAME, SERVICE, () => metered(1, { output_tokens: NaN })),
    ).rejects.toThrow('output_tokens');
    expect(await events()).toHaveLength(1);
  });

  it('appends no decision that readers would ignore for its signature', async () => {
    const { store, human, auditor, events } = await startLab();
    const unenrolled = { id: 'f'.repeat(64), key: newKey() };
    for (const signer of [
      undefined,
      auditor.signer,
      unenrolled,
      { ...unenrolled, id: human.signer.id },
    ]) {
      await expect(store.change(NAME, { ...human, signer }, pause)).rejects.toThrow(
        'enrolled human key',
      );
    }
    expect(await events()).toHaveLength(1);
  });

  it.each(['budwurm', 'bud worm'])(
    'answers the name %j with the one that was meant',
    async (name) => {
      const { store, human } = await startLab();
      const refusal = { code: 'not-found', remedy: 'Did you mean budworm?' };
      await expect(store.load(name)).rejects.toMatchObject(refusal);
      await expect(store.change(name, human, pause)).rejects.toMatchObject(refusal);
      expect(await store.names()).toEqual([NAME]);
    },
  );

  it('says that a name is taken, even by a replication that has ended', async () => {
    const { store, human } = await startLab();
    const taken = { code: 'name-taken' };
    await expect(store.create(human, charter(), new Map())).rejects.toMatchObject(taken);
    await store.change(NAME, human, () => ({ type: 'replication.cancelled', data: {} }));
    await expect(store.create(human, charter(), new Map())).rejects.toMatchObject(taken);
  });
});

describe('processes that race', () => {
  async function race(lab, act) {
    const stores = await Promise.all(Array.from({ length: 4 }, lab.anotherStore));
    const results = await Promise.allSettled(stores.map(act));
    return results.map(({ reason }) => (reason ? reason.code : 'won')).sort();
  }

  it('create a name once', async () => {
    const lab = await startLab();
    const create = (store) => store.create(lab.human, charter({ name: 'new' }), new Map());
    expect(await race(lab, create)).toEqual(['name-taken', 'name-taken', 'name-taken', 'won']);
  });

  it('schedule a session once, and one of them gets it', async () => {
    const lab = await startLab();
    await race(lab, (store) => store.change(NAME, SERVICE, due));
    const results = await race(lab, (store) => store.change(NAME, SERVICE, started));
    expect(results).toEqual(['stale-claim', 'stale-claim', 'stale-claim', 'won']);
    expect(await lab.events()).toHaveLength(3);
  });

  it('decide a checkpoint once', async () => {
    const lab = await startLab();
    const seen = await lab.reachPlanCheckpoint();
    const results = await race(lab, (store, index) =>
      store.change(NAME, lab.human, () => (index % 2 ? approved(seen) : rejected(seen))),
    );
    expect(results).toEqual(['won', 'wrong-state', 'wrong-state', 'wrong-state']);
  });

  it("lose none of each other's files or spending", async () => {
    const lab = await startLab();
    await race(lab, async (store, index) => {
      const [path, entry] = [`comments/${index}.md`, await lab.file(`Comment ${index}`)];
      const data = { path, digest: entry.digest, excerpt: '' };
      const comment = { type: 'comment.added', data, changes: new Map([[path, entry]]) };
      const decisions = [comment, ...Array(5).fill(metered(1, { input_tokens: 1 }))];
      await Promise.all(decisions.map((decision) => store.change(NAME, SERVICE, () => decision)));
    });
    const state = await lab.store.load(NAME);
    expect(state.spent.tokens).toBe(20);
    expect((await getTree(lab.bus.blobs, state.tree)).size).toBe(5);
  });
});

describe('an approval that went round the store', () => {
  const approval = (state) => ({
    type: 'replab.checkpoint.approved',
    actor: 'human:ada',
    data: { ...approved(state).data, commit: state.commits[0] },
  });

  it.each([
    ['unsigned', () => undefined],
    ['signed with a key that is not enrolled', () => ({ id: 'f'.repeat(64), key: newKey() })],
    ["signed in an enrolled key's name", ({ human }) => ({ ...human.signer, key: newKey() })],
    ["signed with the auditor's key", ({ auditor }) => auditor.signer],
  ])('is noted and ignored when it is %s', async (_, signerIn) => {
    const lab = await startLab();
    const before = await lab.reachPlanCheckpoint();
    await lab.slipIn(approval(before), signerIn(lab));

    const ignored = [{ number: 6, reason: 'It is not signed with an enrolled human key.' }];
    expect(await lab.store.load(NAME)).toEqual({ ...before, number: 6, ignored });
    await lab.slipIn(approval(before), lab.human.signer);
    expect(await lab.store.load(NAME)).toMatchObject({ checkpoint: null, ignored });
  });

  it('is noted and ignored when it was signed for another replication', async () => {
    const lab = await startLab();
    await lab.reachPlanCheckpoint();
    await lab.store.create(lab.human, charter({ name: 'other' }), new Map());
    await lab.reachPlanCheckpoint('other');
    await lab.store.change('other', lab.human, (state) => approved(state));

    const { bytes, envelope } = (await lab.events('other')).at(-1);
    const head = (await lab.events()).at(-1);
    const rechained = Buffer.from(bytes).toString().replace(envelope.previous, head.digest);
    await (await lab.outsider()).client.publish(`replab.log.replication.${NAME}`, rechained);

    expect(await lab.store.load(NAME)).toMatchObject({
      checkpoint: { id: 'plan' },
      ignored: [{ number: 6, reason: expect.stringContaining('not signed') }],
    });
  });
});

describe('reading', () => {
  it('gives each entry once, with the state on either side, however calls overlap', async () => {
    const { store, human } = await startLab();
    const reader = store.reader(NAME);
    const [first, second] = await Promise.all([reader.advance(), reader.advance()]);
    expect([first.length, second.length]).toEqual([1, 0]);

    await store.change(NAME, human, pause);
    expect(await reader.advance()).toMatchObject([
      { event: { actor: 'human:ada' }, before: { pause: null }, after: { pause: { by: 'human' } } },
    ]);
  });

  const run = { type: 'replab.run.requested', data: { max_sessions: 3 } };

  it.each([
    ['a newer schema version', { ...run, schemaversion: 99 }, 'newer-format'],
    ['an unknown type', { type: 'replab.replication.teleported' }, 'newer-format'],
    ['a type named like a built-in', { type: 'replab.constructor' }, 'newer-format'],
    ['a type with another prefix', { ...run, type: 'others.run.requested' }, 'newer-format'],
    ['data that does not fit its type', { ...run, data: { max_sessions: -1 } }, 'damaged-log'],
  ])('stops at %s, and nothing is written after it', async (_, draft, code) => {
    const { store, human, slipIn, events } = await startLab();
    await slipIn(draft);
    const refusal = { code, message: expect.stringContaining('Event 2 of budworm') };
    await expect(store.load(NAME)).rejects.toMatchObject(refusal);
    await expect(store.change(NAME, human, pause)).rejects.toMatchObject(refusal);
    expect(await events()).toHaveLength(2);
  });

  it('passes over a member of the data that it does not know', async () => {
    const { store, slipIn } = await startLab();
    await slipIn({ ...run, data: { ...run.data, from: 'a later release' } });
    expect(await store.load(NAME)).toMatchObject({ sessionsLeft: 3, ignored: [] });
  });
});
