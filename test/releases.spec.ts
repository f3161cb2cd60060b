// What a release stored must open whole in every later one. To add the present release's history:
// RECORD_RELEASE=VERSION npx vitest run test/releases.spec.ts
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { getTree } from '@replab/workspace';
import { expect, it } from 'vitest';
import { startBus } from './support/bus.ts';
import { writeFiles } from './support/folders.ts';
import { CLAIMS } from './support/agent.ts';
import { newLab } from './support/lab.ts';

const FOLDER = new URL('releases/', import.meta.url);
const HISTORIES = ['keyring.human', 'keyring.auditor', 'replication.study'];
/** These depend on the machine, and not on what is stored. */
const LOCAL = ['path', 'attended'];

const text = (bytes) => Buffer.from(bytes).toString();

it.each(readdirSync(FOLDER))('opens the history of %s, with the same commit ids', async (file) => {
  const release = JSON.parse(readFileSync(new URL(file, FOLDER), 'utf8'));
  const { server, outsider } = await startBus();
  const { client } = await outsider();
  for (const [subject, messages] of Object.entries(release.messages)) {
    for (const message of messages) await client.publish(subject, message);
  }
  const lab = newLab({ env: { REPLAB_NATS_URL: server.url } });
  expect(await lab.json('status')).toMatchObject(release.status);
  expect(await lab.json('rebuild')).toMatchObject([{ head: release.head }]);
});

if (process.env.RECORD_RELEASE) {
  it('records a history with most kinds of event in it', async () => {
    const { server, bus } = await startBus();
    const lab = newLab({
      env: { REPLAB_NATS_URL: server.url },
      twists: {
        'execute:*:1': `if [ -e job.sh ]; then usual; else
          echo 'echo Done' > job.sh; ln -s job.sh link; chmod +x job.sh
          finish wait Waiting ', "jobs": [{"script": "job.sh"}]'; fi`,
        'review:*:1': "usual; rm plan/seen/plan-1.diff; finish revise 'Once more, é'",
      },
    });
    await lab.init('--tag', 'arithmetic');
    await lab.replab('run');
    await lab.replab('reject', '--phase', 'plan', '-m', 'Again.');
    await lab.replab('comment', 'Mind the units.');
    await lab.replab('run');
    writeFiles(lab.folder, { 'plan/claims.toml': `${CLAIMS}headline = true\n` });
    await lab.replab('approve', '--phase', 'plan');
    for (const words of [['pause'], ['budget', '--cost-budget', '9'], ['resume'], ['run']]) {
      await lab.replab(...words);
    }
    const status = await lab.json('approve', '--phase', 'final');
    expect(status).toMatchObject({ status: 'completed', ignored: [] });

    const messages = {};
    for (const history of HISTORIES) {
      const [kind, name] = history.split('.');
      const events = await bus.log.read({ kind, name });
      messages[`replab.log.${history}`] = events.map(({ bytes }) => text(bytes));
    }
    for (const { commit } of (await lab.events()).map(({ data }) => data)) {
      const files = commit ? [...(await getTree(bus.blobs, commit.tree)).values()] : [];
      for (const digest of commit
        ? [commit.tree, commit.state, ...files.map((file) => file.digest)]
        : []) {
        messages[`replab.blob.${digest}`] = [text(await bus.blobs.get(digest))];
      }
    }
    for (const member of LOCAL) delete status[member];
    const release = { head: lab.git('rev-parse', 'HEAD'), status, messages };
    const file = new URL(`${process.env.RECORD_RELEASE}.json`, FOLDER);
    writeFileSync(file, `${JSON.stringify(release, null, 1)}\n`, { flag: 'wx' });
  });
}
