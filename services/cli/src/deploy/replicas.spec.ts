import { provideStreams } from '@replab/eventlog';
import { expect, it, onTestFinished, vi } from 'vitest';
import { history, note } from '../../../../test/support/bus.ts';
import { startDeployment } from '../../../../test/support/deployment.ts';
import { skipping } from '../../../../test/support/machine.ts';
import { locateNewer, whyNoReplicas } from '../../../../test/support/nats.ts';

const ROUNDS = 200;
const UNTIL_ELECTED = { timeout: 90_000, interval: 250 };

it.skipIf(skipping('replica', whyNoReplicas()))(
  'has one winner to a race, no stale read and no lost event on three replicas',
  { timeout: 300_000 },
  async () => {
    const lab = await startDeployment({ count: 3, program: locateNewer() });
    onTestFinished(lab.stop);
    const made = await vi.waitFor(() => provideStreams(lab.options('admin'), 3), UNTIL_ELECTED);
    expect(made.map(({ replicas }) => replicas)).toEqual([3, 3, 3, 3, 3]);
    const buses = await Promise.all([0, 1, 2].map((index) => lab.bus('session-runner', index)));

    const acknowledged = [];
    for (let round = 0; round < ROUNDS; round++) {
      const head = acknowledged.at(-1);
      const tries = await Promise.all(
        buses.map(({ log }) => log.append(history('a'), head, note())),
      );
      const winners = tries.filter(Boolean);
      expect(winners).toHaveLength(1);
      acknowledged.push(...winners);

      await Promise.all(
        buses.map(async (bus, index) => {
          const other = buses[(index + 1) % 3];
          // All three store the same blob at once, and each must find it there afterwards.
          const { digest } = await bus.blobs.put(Buffer.from(`blob ${round}`));
          expect(Buffer.from(await other.blobs.get(digest)).toString()).toBe(`blob ${round}`);
          await bus.liveStates.put(`s${index}`, { number: round, toml: '' });
          expect(await other.liveStates.get(`s${index}`)).toMatchObject({ number: round });
          expect(await other.log.lastNumber(history('a'))).toBe(round + 1);
        }),
      );
    }
    const { js, manager } = await lab.client('admin');
    const { digest } = await buses[0].blobs.put(Buffer.from('first'));
    await expect(js.publish(`replab.blob.${digest}`, 'second')).rejects.toThrow(/per subject/);

    const { cluster } = await manager.streams.info('REPLAB_LOG');
    const bus = await lab.bus('session-runner');
    for (let round = 0; round < 40; round++) {
      const dying = round === 10 && lab.crash(Number(cluster.leader.at(-1)) - 1);
      await vi.waitFor(async () => {
        const head = (await bus.log.read(history('a'), acknowledged.at(-1))).at(-1);
        const stored = await bus.log.append(history('a'), head ?? acknowledged.at(-1), note());
        expect(stored).toBeDefined();
        acknowledged.push(stored);
      }, UNTIL_ELECTED);
      await dying;
    }
    const kept = await vi.waitFor(() => bus.log.read(history('a')), UNTIL_ELECTED);
    expect(
      acknowledged.filter(({ number, digest }) => kept[number - 1]?.digest !== digest),
    ).toEqual([]);
  },
);
