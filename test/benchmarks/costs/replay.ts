import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { connectBus } from '@replab/eventlog';
import { replay as replayLog } from '@replab/replication-store';
import { check, insist, inTurns, secondsOf, type Finding } from './measure.ts';
import { oldLab } from './old-labs.ts';
import type { Site } from './site.ts';

/** Every chain, schema and signature is checked, as it is for `replab list`. */
export async function replay(site: Site): Promise<Finding[]> {
  const { open, names } = await oldLab(site, site.size(10_000));
  return open(async (lab, url) => {
    const events = await lab.bus.log.lastSequence();
    async function fold() {
      const bus = await connectBus({ url, reconnect: false });
      const states = await replayLog(bus).finally(() => bus.close());
      insist(
        'Finished replications',
        [...states.values()].filter(({ end }) => end).length,
        names.length,
      );
    }
    async function discard() {
      const connection = await connect({ servers: url });
      const consumer = await jetstream(connection).consumers.get('REPLAB_LOG');
      let read = 0;
      await new Promise<void>((resolve) => {
        void consumer.consume({
          max_messages: 2000,
          callback: () => void (++read === events && resolve()),
        });
      });
      await connection.close();
    }
    const figures = await inTurns(3, {
      replab: () => secondsOf(fold),
      'reading alone': () => secondsOf(discard),
    });
    const checks = [check('× reading', figures.replab / figures['reading alone'], 'at most', 2)];
    return [
      {
        work: `Replaying ${events.toLocaleString('en-US')} events into state`,
        unit: 's',
        figures,
        checks,
      },
    ];
  });
}
