import { afterAll, beforeAll, expect, it } from 'vitest';
import { startDeployment } from '../../../test/support/deployment.ts';
import { provideStreams } from './provision.ts';
import { STREAM_NAMES } from './streams.ts';

const DENIED = { code: 'denied' };
let lab;

beforeAll(async () => {
  lab = await startDeployment();
  await provideStreams(lab.options('admin'));
});
afterAll(() => lab.stop());

it('lets a subscriber publish to no kind of history, transcript or message to a human', async () => {
  const { connection } = await lab.client('subscriber');
  const kinds = ['audit', 'bench', 'copy', 'lessons', 'listing', 'discussion'];
  for (const subject of [
    ...kinds.map((kind) => `replab.log.${kind}.a`),
    ...['replab.log.keyring.auditor', 'replab.live.a.1', 'replab.activity.a', 'replab.notice.a'],
  ]) {
    await expect(connection.request(subject), subject).rejects.toMatchObject(DENIED);
  }
});

it('lets a subscriber delete, purge or change no stream or bucket', async () => {
  const { streams } = (await lab.client('subscriber')).manager;
  for (const stream of STREAM_NAMES) {
    await expect(streams.delete(stream), stream).rejects.toMatchObject(DENIED);
    await expect(streams.purge(stream), stream).rejects.toMatchObject(DENIED);
    await expect(streams.update(stream, { max_msgs: 1 }), stream).rejects.toMatchObject(DENIED);
  }
});

it('lets services purge the state bucket, those that run sessions their transcripts, and no more', async () => {
  for (const role of lab.roles.filter((one) => !['admin', 'subscriber'].includes(one))) {
    const { streams } = (await lab.client(role)).manager;
    const runsSessions = ['approver', 'session-runner'].includes(role);
    for (const stream of STREAM_NAMES) {
      const purging = streams.purge(stream);
      if (stream === 'KV_replab-state' || (stream === 'REPLAB_LIVE' && runsSessions)) {
        expect(await purging, `${role} ${stream}`).toMatchObject({ success: true });
      } else await expect(purging, `${role} ${stream}`).rejects.toMatchObject(DENIED);
      await expect(streams.delete(stream), `${role} ${stream}`).rejects.toMatchObject(DENIED);
    }
  }
});
