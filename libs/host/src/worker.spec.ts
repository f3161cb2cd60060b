import { existsSync } from 'node:fs';
import { due } from '@replab/replication';
import { pino } from 'pino';
import { expect, it } from 'vitest';
import * as facts from '../../../test/support/facts.ts';
import { direct } from '../../../test/support/director.ts';
import { openLab } from '../../../test/support/open-lab.ts';
import { INSTANCE } from './instance.ts';
import { Worker } from './worker.ts';

function claim(state) {
  const { type, data } = facts.started(state);
  return { type, data: { ...data, instance: INSTANCE } };
}

async function givenWorker(perform) {
  const opened = await openLab();
  await opened.add(due);
  const worker = new Worker({
    lab: opened.lab,
    log: pino({ enabled: false }),
    author: { actor: 'service:test' },
    kinds: ['session'],
    taskFor: (state) => ({ claim: claim(state), perform }),
  });
  const attendToTheEnd = () => new Promise((ended) => void worker.attend('budworm', ended));
  return { ...opened, worker, attendToTheEnd };
}

it("records an error as the lab's fault and not as an attempt, and removes the folder", async () => {
  let lent;
  const { attendToTheEnd, state } = await givenWorker(async ({ folder }) => {
    lent = folder;
    throw new Error('The disk is full.');
  });
  await attendToTheEnd();
  expect(await state()).toMatchObject({
    interruption: { cause: 'fault', detail: 'The disk is full.' },
    sessions: [],
  });
  expect([typeof lent, existsSync(lent)]).toEqual(['string', false]);
});

it('records nothing of work that was taken from it meanwhile', async () => {
  const { attendToTheEnd, add, state } = await givenWorker(async ({ state: held }) => {
    await add((now) => facts.interrupted(now, 'lost'));
    return () => facts.sessionFinished(held, 'done');
  });
  await attendToTheEnd();
  expect(await state()).toMatchObject({
    interruption: { cause: 'lost' },
    sessions: [],
    ignored: [],
  });
});

it('hands back work that the log says it holds, but that it is not doing', async () => {
  const { worker, add, state } = await givenWorker(() => expect.unreachable());
  await add(claim);
  await worker.attend('budworm', () => undefined);
  expect(await state()).toMatchObject({ interruption: { cause: 'fault' }, work: null });
});

it("leaves the Assistant's work to a host with the labels that it needs, and takes the Advisor's", async () => {
  const { lab, worker } = await givenWorker(
    async ({ state }) =>
      () =>
        facts.sessionFinished(state, 'done'),
  );
  const study = await direct(lab, 'heavy', { needs: ['gpu', 'a100'] });
  await study.until('plan');
  await new Promise((ended) => void worker.attend('heavy', ended));
  expect((await study.state()).sessions).toHaveLength(1);

  await study.until('execute');
  const look = async (label) => {
    lab.workload.label(label);
    await worker.attend('heavy', () => undefined);
    await lab.workload.whenIdle();
    return (await study.state()).sessions.at(-1).step;
  };
  const unmet = () => lab.workload.health.services[0].unmet;
  expect([await look('gpu'), unmet()]).toEqual([
    'workplan',
    [{ name: 'heavy', needs: ['gpu', 'a100'] }],
  ]);
  expect([await look('a100'), unmet()]).toEqual(['execute', []]);
});
