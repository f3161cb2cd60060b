import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { direct } from '../../support/director.ts';
import { metered } from '../../support/facts.ts';
import { locateNewer } from '../../support/nats.ts';
import { startDbos } from './dbos.ts';
import { check, insist, inTurns, secondsOf, type Finding } from './measure.ts';
import type { Site } from './site.ts';

const WRITERS = 50;
const USAGE = { input_tokens: 1000, output_tokens: 100, cost_usd: 0.005 };

/** Each writer's next step waits until its last is on the disk. */
export async function decisions(site: Site): Promise<Finding[]> {
  if (!locateNewer())
    throw new Error(
      'Syncing each write needs a newer nats-server, named by REPLAB_TEST_NEWER_NATS.',
    );
  const steps = site.size(200);
  const writers = Array.from({ length: WRITERS }, (_, index) => `writer-${index}`);
  const rateOf = async (write: (name: string) => Promise<unknown>) =>
    (WRITERS * steps) / (await secondsOf(() => Promise.all(writers.map(write))));
  const eachStep = (step: (name: string) => Promise<unknown>) => async (name: string) => {
    for (let done = 0; done < steps; done++) await step(name);
  };
  const dbos = await startDbos(site);

  const measure = async (lab, url: string) => {
    for (const name of writers)
      await (await direct(lab, name, { budgets: { tokens: 1e12 } })).start();
    const decide = (name) =>
      lab.store.change(name, { actor: 'service:session-runner' }, ({ work }) =>
        metered(work.hold.start, USAGE),
      );
    const { number } = await decide(writers[0]);
    const { bytes } = (await lab.bus.log.read({ kind: 'replication', name: writers[0] })).at(-1);

    const connection = await connect({ servers: url, noAsyncTraces: true });
    const [client, heads] = [jetstream(connection), new Map()];
    const append = async (name) => {
      const expect = { lastSubjectSequence: heads.get(name) ?? 0 };
      heads.set(name, (await client.publish(`replab.log.bare.${name}`, bytes, { expect })).seq);
    };
    const rates = await inTurns(5, {
      replab: () => rateOf(eachStep(decide)),
      'bare appends': () => rateOf(eachStep(append)),
      DBOS: () =>
        rateOf(() => dbos.workflow(steps, JSON.parse(Buffer.from(bytes).toString()).data)),
    }).finally(() => connection.close());
    insist('Events', (await lab.store.reader(writers[0]).advance()).length, number + 5 * steps);
    return rates;
  };
  const figures = await site.home().open(measure, { sync: true }).finally(dbos.stop);
  const checks = [
    check('× DBOS', figures.replab / figures.DBOS, 'at least', 1.5),
    check('× bare', figures.replab / figures['bare appends'], 'at least', 0.6),
  ];
  return [
    {
      work: `Durable decisions, each a metered request, over ${WRITERS} replications`,
      unit: 'a second',
      figures,
      checks,
    },
  ];
}
