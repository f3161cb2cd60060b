// An operator's first days with docs/compose.md.
import { createInterface } from 'node:readline';
import { Webhook } from 'standardwebhooks';
import { afterAll, expect, inject, it } from 'vitest';
import { WEBHOOK_SECRET } from '../support/receiver.ts';
import { example, makeSlowAgent, VERDICTS } from './example.ts';
import { eventually, operatorAt } from './site.ts';

const site = inject('site');
const PACKAGE = `${site.folder}/npm/lib/node_modules/replab`;
const API = 'http://127.0.0.1:7340/api/replications';
const RECEIVER = `require('http').createServer(async (request, response) => {
  const body = await require('stream/consumers').text(request);
  console.log(JSON.stringify({ headers: request.headers, body }));
  response.end();
}).listen(8080)`;

const operator = operatorAt(site);
let lab = 'first lab';
const type = (script, role = 'approver') =>
  operator.type(`cd '${lab}'; set -a; . ./${role}.env; set +a\n${script}`);
const json = async (words, role?) => JSON.parse(await type(`replab ${words} --json`, role));
const reaches = (name, state) =>
  eventually(async () => expect(await json(`status ${name}`)).toMatchObject(state));
const api = async (path, flags = '') =>
  JSON.parse(
    await type(
      `curl -sS --fail-with-body -H "Authorization: Bearer $(cat token)" ${flags} '${API}${path}'`,
    ),
  );
const record = () =>
  type('replab events one --json | sha256sum; git -C home/projects/one rev-parse HEAD');
const found = async () => (await json('search budworm')).items.map(({ name }) => name).sort();
const write = (name) =>
  operator.type(`replab deploy compose '${name}' --webhook trial
    printf 'LAB_NATS_IMAGE=trial-nats\\nLAB_POSTGRES_IMAGE=trial-postgres\\n' >> '${name}/.env'`);
const UP = 'docker compose up --wait --pull never';

const delivered = [];
const receiver = operator.start('node', '--eval', RECEIVER);
createInterface(receiver.stdout).on('line', (line) => delivered.push(JSON.parse(line)));
afterAll(async () => {
  receiver.kill();
  await type('docker compose --profile slurm down --volumes --timeout 1');
});

it('starts a healthy lab, in which both keys are enrolled', async () => {
  await write(lab);
  // The engine's default bridge gives the namespace an address that containers reach.
  const host = await type(`ip -brief -4 address show docker0 | grep -Eo '([0-9]+\\.){3}[0-9]+'`);
  await type(`
    echo TRIAL_SECRET=${WEBHOOK_SECRET} >> env/notifier.env
    printf '[[webhooks]]\\nname = "trial"\\nurl = "http://${host}:8080"\\nsecret_env = "TRIAL_SECRET"\\n' >> home/replab.toml
    ${UP}
    replab token add Ada > token`);
  expect(await json('health')).toMatchObject({ healthy: true, missing: [] });
  const names = (await json('key list')).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['human:dashboard', 'human:uid-4321']));
});

it('takes the example to its plan on two runners, and tells the webhook', async () => {
  await type(`${UP} --scale session-runner=2`);
  const { services } = await json('health');
  expect(services.filter(({ service }) => service === 'session-runner')).toHaveLength(2);
  await type(`replab init ${example(PACKAGE, 'one')}`);
  await reaches('one', { checkpoint: 'plan' });
  await eventually(() => expect(delivered).not.toEqual([]));
  const [{ body, headers }] = delivered;
  expect(new Webhook(WEBHOOK_SECRET).verify(body, headers).type).toBe('replab.checkpoint.opened');
});

it("goes on from the dashboard's approval to the end, though the log's leader is killed", async () => {
  await api('/one/approve', `--json '{"checkpoint": "plan"}'`);
  await reaches('one', { status: 'executing' });
  const jsz = await type(
    `docker compose exec -T server-1 wget -qO- 'http://127.0.0.1:8222/jsz?streams=true'`,
  );
  const { stream_detail } = JSON.parse(jsz).account_details[0];
  const { leader } = stream_detail.find(({ name }) => name === 'REPLAB_LOG').cluster;
  await type(`docker compose kill ${leader}`);
  await reaches('one', { checkpoint: 'final' });
  await type('replab approve one --phase final');
  await reaches('one', { status: 'completed' });
  const { claims, decisions, sessions } = await json('status one');
  expect(claims.map(({ verdict }) => verdict)).toEqual(VERDICTS);
  expect(decisions.map(({ signer }) => signer)).toEqual(['human:dashboard', 'human:uid-4321']);
  expect(sessions.flatMap(({ unrendered }) => unrendered)).toEqual([]);
  expect(await type('head -c 4 home/projects/one/final/report.pdf')).toBe('%PDF');
  await type(UP);
});

it('searches in Postgres, from a shell and from the dashboard', async () => {
  expect(await found()).toEqual(['one']);
  expect((await api('?q=budworm')).items).toMatchObject([{ name: 'one' }]);
  const query = `psql -U replab -Atc 'select status from replab.replications'`;
  expect(await type(`docker compose exec -T postgres ${query}`)).toBe('completed');
});

it('lets a session finish at `down`, and has everything at the next `up`', async () => {
  const before = await record();
  await type(`${makeSlowAgent(PACKAGE)}\nreplab init ${example(PACKAGE, 'two', 'slow')}`);
  await eventually(async () => expect((await json('status two')).sessions).toHaveLength(1));
  await type(`docker compose down && ${UP}`);
  expect((await json('status two')).sessions[0]).toMatchObject({ outcome: 'done', attempt: 1 });
  expect(await record()).toBe(before);
  expect(await found()).toEqual(['one', 'two']);
  await reaches('two', { checkpoint: 'plan' });
});

it('restores a backup into a new lab, which builds its catalog and takes decisions', async () => {
  const before = await record();
  await type('replab backup ../lab.backup && docker compose down');
  await write((lab = 'second'));
  await type('docker compose run --rm --pull never streams');
  await type('replab restore ../lab.backup', 'admin');
  await type(`${UP} && replab token add Ada > token`);
  expect(await record()).toBe(before);
  expect(await found()).toEqual(['one', 'two']);
  await api('/two/approve', `--json '{"checkpoint": "plan"}'`);
  await type('replab cancel two');
  await reaches('two', { status: 'abandoned', decisions: [{ approved: true }] });
});

it('collects a blob that nothing cites, once the services are stopped', async () => {
  const before = await record();
  await expect(json('collect', 'admin')).rejects.toThrow(/at work/);
  await type('docker compose down && docker compose run --rm --pull never streams');
  await json('collect', 'admin');
  // Of two commands that race for a name, the loser has stored its data in vain.
  await type(`for n in 1 2; do
      head -c 20M /dev/urandom > data$n
      replab init ${example(PACKAGE, 'three')} --data data$n &
    done; wait; replab cancel three`);
  expect((await json('collect', 'admin')).bytes).toBeGreaterThan(20 * 2 ** 20);
  expect(await json('collect --dry-run', 'admin')).toMatchObject({ blobs: 0 });
  await type(`${UP} && replab rebuild one`);
  expect(await record()).toBe(before);
});

it('starts the watcher under its profile', async () => {
  await type(`
    printf '[slurm]\\nhost = "127.0.0.1"\\n' >> home/replab.toml
    echo COMPOSE_PROFILES=slurm >> .env
    docker compose down && ${UP}`);
  const { healthy, services } = await json('health');
  expect(services.map(({ service }) => service)).toContain('slurm-watcher');
  expect(healthy).toBe(true);
  const logs = await type('docker compose logs --no-log-prefix');
  expect(logs.split('\n').filter((line) => /Violation|"level":"error"/.test(line))).toEqual([]);
});
