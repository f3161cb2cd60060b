import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { PATIENTLY, startBus } from '../../../test/support/bus.ts';
import { LEASE_RENEWAL_MS } from './leases.ts';

const runner = { instance: 'runner-1', offers: [{ what: 'session', only: 'a' }] };
const auditor = { instance: 'auditor-1', offers: [] };

it('shows a lease to other processes until it is released', async () => {
  const { bus, anotherBus } = await startBus();
  const { leases } = await anotherBus();
  expect(await leases.all()).toEqual([]);
  expect(await leases.find(runner.instance)).toBeUndefined();

  for (const lease of [runner, auditor, auditor]) await bus.leases.renew(lease);
  expect(await leases.find(runner.instance)).toEqual(runner);
  expect(new Set(await leases.all())).toEqual(new Set([runner, auditor]));

  await bus.leases.release(runner.instance);
  expect(await leases.find(runner.instance)).toBeUndefined();
  expect(await leases.all()).toEqual([auditor]);
});

it('lets a lease that is not renewed run out, and keeps one that is', async () => {
  const { bus, outsider } = await startBus();
  const { streams } = await outsider();
  const { config } = await streams.info('KV_replab-leases');
  expect(config.max_age / 1e6).toBeGreaterThan(3 * LEASE_RENEWAL_MS);
  // The same expiry, sooner.
  await streams.update(config.name, { max_age: 1e9, duplicate_window: 1e9 });

  await bus.leases.renew(runner);
  const renewAndList = () => bus.leases.renew(auditor).then(() => bus.leases.all());
  await expect.poll(renewAndList, PATIENTLY).toEqual([auditor]);
});

it('finds no lease for an instance whose name could not hold one', async () => {
  const { leases } = (await startBus()).bus;
  await leases.renew(runner);
  for (const instance of ['', '*', 'a b', 'a..b']) {
    expect(await leases.find(instance)).toBeUndefined();
  }
});

// The client's own listing of keys would wait here for a heartbeat, half a minute each time.
it('lists leases without waiting for one that is released meanwhile', async () => {
  const { bus, anotherBus } = await startBus();
  const { leases } = await anotherBus();
  for (let round = 0; round < 200; round++) {
    await leases.renew({ instance: 'leaving', offers: [] });
    const release = setTimeout(round % 6).then(() => leases.release('leaving'));
    await Promise.all([bus.leases.all(), release]);
  }
  expect(await bus.leases.all()).toEqual([]);
});
