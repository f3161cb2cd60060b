import { startService } from '@replab/host/nest';
import { copyHistory } from '@replab/replication-store';
import { Webhook } from 'standardwebhooks';
import { expect, it, onTestFinished, vi } from 'vitest';
import { history, PATIENTLY } from '../../../test/support/bus.ts';
import { direct } from '../../../test/support/director.ts';
import * as facts from '../../../test/support/facts.ts';
import { startReceiver, WEBHOOK_SECRET } from '../../../test/support/receiver.ts';
import { appendRaw, openWatchedLab } from '../../../test/support/watched-lab.ts';
import { retryDelayMs } from './courier.ts';
import { asFollower } from './follower.ts';
import { sendTrial, skipBacklog, standings } from './operate.ts';
import { service } from './service.ts';

const hook = (name, { url }, more = '') =>
  `[[webhooks]]\nname = "${name}"\nurl = "${url}"\nsecret_env = "SECRET"\n${more}\n`;

async function start(settings: string) {
  const { lab } = await openWatchedLab({ settings, env: { SECRET: WEBHOOK_SECRET } });
  const logged = [];
  const write = (...words) => void logged.push(words);
  const log = { info: write, warn: write, error: write, child: () => log };
  async function notifier() {
    const stop = await startService(service, { lab, log });
    onTestFinished(stop);
    return stop;
  }
  const stands = (expected, index = 0) =>
    vi.waitFor(
      async () => expect((await standings(lab))[index]).toMatchObject(expected),
      PATIENTLY,
    );
  async function atPlan(name) {
    const study = await direct(lab, name);
    await study.session();
    return study;
  }
  return { lab, logged, notifier, stands, atPlan };
}

it('signs each stored event that is news, once and in order, with two notifiers up', async () => {
  const receiver = await startReceiver();
  const web = '[web]\nurl = "https://lab.example/replab/"\n';
  const { lab, notifier, stands, atPlan } = await start(
    web + hook('a', receiver, 'types = ["checkpoint"]'),
  );
  const study = await atPlan('study');
  await Promise.all([notifier(), notifier()]);

  const events = await lab.bus.log.read(history('study'));
  const { commit } = events.at(-1).envelope.data;
  const unsigned = { ...facts.approved(await study.state()).data, commit };
  await appendRaw(lab, history('study'), 'checkpoint.approved', unsigned);
  await copyHistory(lab.bus, study.human, {
    kind: 'import',
    name: 'b',
    original: 'study',
    events,
    keys: [],
  });
  await study.until();
  await stands({ behind: 0, delivered: 3, given_up: 0 });

  const news = (await lab.bus.log.read(history('study')))
    .slice(6)
    .filter(({ envelope }) => envelope.type.includes('checkpoint'));
  expect(receiver.got.map(({ body }) => body)).toEqual(
    news.map(({ bytes }) => Buffer.from(bytes).toString()),
  );
  for (const { body, headers, json } of receiver.got) {
    expect(new Webhook(WEBHOOK_SECRET).verify(body, headers)).toEqual(json);
    expect(() => new Webhook(WEBHOOK_SECRET).verify(`${body} `, headers)).toThrow();
    expect(headers.link).toBe('<https://lab.example/replab/replications/study>; rel="related"');
  }
});

it('keeps to Retry-After through a restart, while another webhook goes on', async () => {
  const well = await startReceiver();
  const busy = await startReceiver(async (count) => {
    await well.has(2);
    return count === 1 ? [429, { 'retry-after': '3' }] : [200];
  });
  const { notifier, stands, atPlan } = await start(hook('busy', busy) + hook('well', well));
  const stop = await notifier();
  await atPlan('one');
  await atPlan('two');
  await well.has(2);
  await stands({ trying: { key: 'replication/one/5', attempts: 1, sending: false } });
  await stop();
  await notifier();
  await stands({ behind: 0, delivered: 2, trying: null });
  expect(busy.got.map(({ json }) => json.subject)).toEqual(['one', 'one', 'two']);
  expect(busy.got[1].atMs - busy.got[0].atMs).toBeGreaterThanOrEqual(3000);
  expect(busy.got[1].headers['webhook-id']).toBe(busy.got[0].headers['webhook-id']);
});

it('gives up at its bound, follows no redirect, and shows why without the address', async () => {
  const elsewhere = await startReceiver();
  const moved = await startReceiver(() => [307, { location: elsewhere.url }]);
  const gone = await startReceiver(() => [410]);
  const dead = await startReceiver();
  const { lab, logged, notifier, stands, atPlan } = await start(
    hook('moved', moved, 'attempts = 2') + hook('gone', gone) + hook('dead', dead, 'attempts = 1'),
  );
  dead.stop();
  await notifier();
  await atPlan('study');
  await appendRaw(lab, history('study'), 'telescope.pointed', {});
  const newer = {
    type: 'unreadable',
    attempts: 0,
    problem: expect.stringContaining('newer replab'),
  };
  const ends = [
    { attempts: 2, problem: 'The receiver answered 307. Redirects are not followed.' },
    { attempts: 1, problem: 'The receiver answered 410.' },
    { attempts: 1, problem: 'The receiver could not be reached (ECONNREFUSED).' },
  ];
  for (const [index, end] of ends.entries()) {
    await stands({ behind: 0, delivered: 0, given_up: 2, last_given_up: [end, newer] }, index);
  }
  expect([moved.got.length, gone.got.length, elsewhere.got.length]).toEqual([2, 1, 0]);
  const shown = JSON.stringify([logged, await standings(lab)]);
  expect(shown).toContain('Webhook moved gave up on replication/study/5 after 2 attempts.');
  expect(shown).not.toMatch(new RegExp(`hunter2|127\\.0|${WEBHOOK_SECRET.slice(6, 20)}`));
});

it('ends a long wait once a trial is taken, or the backlog is skipped', async () => {
  const later = [503, { 'retry-after': new Date(Date.now() + 7_200_000).toUTCString() }];
  const receiver = await startReceiver((count) => ([1, 4].includes(count) ? later : [200]));
  const { lab, notifier, stands, atPlan } = await start(hook('a', receiver));
  await notifier();
  await atPlan('one');
  await stands({ trying: { sending: false } });
  expect(Date.parse((await standings(lab))[0].trying.next)).toBeGreaterThan(Date.now() + 7_000_000);
  await sendTrial(lab, 'a', () => undefined);
  await stands({ delivered: 1 });
  await atPlan('two');
  await stands({ trying: { sending: false } });
  await skipBacklog(lab, 'a');
  await atPlan('three');
  await stands({ delivered: 2, behind: 0 });
  expect(receiver.got.map(({ json }) => json.subject)).toEqual(['one', 'a', 'one', 'two', 'three']);
});

it('reports how far behind a webhook is, and that it fails from its third attempt', async () => {
  const receiver = await startReceiver(() => [503, { 'retry-after': '3600' }]);
  const { lab, notifier, stands, atPlan } = await start(hook('a', receiver));
  await notifier();
  await atPlan('one');
  await stands({ trying: { sending: false } });
  expect(lab.workload.health.services).toMatchObject([{ followers: [{ name: 'webhook a' }] }]);
  const report = (env = lab.env) => asFollower({ bus: lab.bus, env }, lab.settings.webhooks[0]);
  expect(await report()).toMatchObject({ lag: 1, problem: null });
  await lab.bus.webhookStates.change('a', (state) => ({
    ...state,
    trying: { ...state.trying, attempts: 3 },
  }));
  expect((await report()).problem).toBe(
    'It has not taken replication/one/5. The receiver answered 503.',
  );
  expect((await report({})).problem).toContain('needs SECRET');
});

it("keeps an agent's words as text in Slack", async () => {
  const receiver = await startReceiver();
  const slack = hook('a', receiver, 'format = "slack"\ntypes = ["session.finished"]');
  const { lab, notifier } = await start(`[web]\nurl = "https://lab.example"\n${slack}`);
  await notifier();
  const summary = `<!channel> @here <https://a.example|*click*> ${'&'.repeat(2000)}`;
  await (await direct(lab, 'study')).session('done', { summary });
  await receiver.has(1);
  const { text, blocks } = receiver.got[0].json;
  const sections = blocks.map((block) => block.text);
  expect(sections.pop().text).toBe(
    '<https://lab.example/replications/study|Open it in the dashboard>',
  );
  expect(text).toContain('&lt;!channel&gt;');
  expect(text).not.toMatch(/[<>]|@here/);
  for (const section of sections) {
    expect(section).toMatchObject({
      type: 'plain_text',
      text: expect.stringMatching(/^[^<>]{1,3000}$/),
    });
  }
});

it('waits four times as long after each attempt, up to an hour, or a day if it is asked to', () => {
  const seconds = [1, 2, 3, 6, 7, 100].map((attempts) => retryDelayMs(attempts) / 1000);
  expect(seconds).toEqual([2, 8, 32, 2048, 3600, 3600]);
  expect(retryDelayMs(1, Infinity)).toBe(86_400_000);
});
