import { expect, it, vi } from 'vitest';
import { dyingAfter, history, note, startBus } from '../../../test/support/bus.ts';
import { direct } from '../../../test/support/director.ts';
import { approved, metered } from '../../../test/support/facts.ts';
import { openLab } from '../../../test/support/open-lab.ts';
import { copyHistory } from './copy-history.ts';
import { replay } from './replay.ts';
import { ReplicationStore } from './store.ts';

it('finds nothing in an empty log', async () => {
  expect(await replay((await startBus()).bus)).toEqual(new Map());
});

it('gives what loading each gives, with copies, a forgery and a broken history among them', async () => {
  const { lab } = await openLab();
  const { bus, store } = lab;
  const [done, forged, broken] = [
    await direct(lab, 'done'),
    await direct(lab, 'forged'),
    await direct(lab, 'broken'),
  ];
  await Promise.all([done.until(), forged.session(), broken.session()]);
  const events = (name) => bus.log.read(history(name));
  const slipIn = async (name, draft) =>
    bus.log.append(history(name), (await events(name)).at(-1), draft);
  const { data } = approved(await forged.state());
  const { commit } = (await events('done'))[0].envelope.data;
  await slipIn('forged', { ...note({ ...data, commit }), type: 'replab.checkpoint.approved' });
  await slipIn('broken', note());
  const copying = { kind: 'import', original: 'done', events: await events('done'), keys: [] };
  await copyHistory(bus, done.human, { ...copying, name: 'guest' });
  await copyHistory(dyingAfter(bus, 3), done.human, { ...copying, name: 'half' }).catch(
    () => undefined,
  );

  // Longer than one batch.
  const long = await direct(lab, 'long', { budgets: { tokens: 1e9 } });
  const { hold } = await long.start();
  for (let count = 0; count < 2000; count++) {
    await store.change('long', long.human, () => metered(hold.start, { input_tokens: 1 }));
  }

  const read = vi.spyOn(bus.log, 'read');
  const states = await replay(bus);
  expect(read.mock.calls.filter(([{ kind }]) => kind === 'replication')).toEqual([]);
  expect([...states.keys()]).toEqual(['broken', 'budworm', 'done', 'forged', 'guest', 'long']);
  const fresh = new ReplicationStore(bus);
  for (const [name, found] of states)
    expect(found).toEqual(await fresh.load(name).catch((error) => error));
  expect(Object.fromEntries(states)).toMatchObject({
    broken: { code: 'newer-format' },
    forged: { checkpoint: { id: 'plan' }, ignored: [{}] },
    guest: { dormant: {} },
    long: { spent: { tokens: 2000 } },
  });
});
