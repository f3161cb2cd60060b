import { Home, Lab, signingAuthor } from '@replab/host';
import { onTestFinished } from 'vitest';
import * as facts from './facts.ts';
import { folderWith } from './folders.ts';
import { startNats } from './nats.ts';

/** A lab in this process, on a real server, with one new replication called budworm. */
export async function openLab() {
  const nats = await startNats();
  onTestFinished(() => nats.stop());
  const home = new Home({ REPLAB_HOME: folderWith() });
  const lab = await Lab.open(home, {}, { url: nats.url, reconnect: false });
  onTestFinished(() => lab.close());
  const human = await signingAuthor(lab, 'human', 'human:test');
  await lab.store.create(human, facts.charter(), new Map());
  return {
    lab,
    add: (factFor) => lab.store.change('budworm', human, factFor),
    state: () => lab.store.load('budworm'),
  };
}
