import { expect, it, onTestFinished, vi } from 'vitest';
import * as facts from '../../../test/support/facts.ts';
import { openLab } from '../../../test/support/open-lab.ts';
import { Gate } from './gate.ts';

/** A gate whose clock the test moves, and a session that a process on another host has started. */
async function givenHeldSession() {
  const opened = await openLab();
  vi.useFakeTimers({ toFake: ['performance', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const gate = new Gate(opened.lab);
  const attendAfter = (milliseconds) => {
    vi.advanceTimersByTime(milliseconds);
    return gate.attend('budworm');
  };
  await attendAfter(0);
  const held = await opened.add(facts.started);
  return { ...opened, attendAfter, held, holder: held.work.hold.instance };
}

it('leaves work with a holder on another host for as long as it has a lease', async () => {
  const { lab, attendAfter, state, held, holder } = await givenHeldSession();
  await attendAfter(0);
  await lab.bus.leases.renew({ instance: holder, offers: [] });
  await attendAfter(3_600_000);
  await lab.bus.leases.release(holder);
  await attendAfter(0);
  expect(await attendAfter(9_000)).toBeGreaterThan(0);
  expect((await state()).number).toBe(held.number);
});

it('schedules the same attempt again when the lease stays away, and the late result is refused', async () => {
  const { attendAfter, add, state, held } = await givenHeldSession();
  await attendAfter(0);
  await attendAfter(10_000);
  expect(await state()).toMatchObject({
    interruption: { cause: 'lost' },
    work: { step: 'plan', attempt: 1, hold: null },
  });
  await expect(add(() => facts.sessionFinished(held, 'done'))).rejects.toMatchObject({
    code: 'stale-claim',
  });
});

it('waits longer after each fault, and asks a human at the third', async () => {
  const { attendAfter, add, state } = await givenHeldSession();
  for (const waitMs of [2_000, 10_000]) {
    await add((now) => facts.interrupted(now, 'fault'));
    expect(await attendAfter(500)).toBe(waitMs - 500);
    expect((await state()).work).toBeNull();
    await attendAfter(waitMs);
    await add(facts.started);
  }
  await add((now) => facts.interrupted(now, 'fault'));
  await attendAfter(0);
  expect(await state()).toMatchObject({ checkpoint: { id: 'help' }, sessions: [] });
});
