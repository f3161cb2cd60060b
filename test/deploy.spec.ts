import { join } from 'node:path';
import { provideStreams } from '@replab/eventlog';
import { expect, it, onTestFinished } from 'vitest';
import { startDeployment } from './support/deployment.ts';
import { folderWith } from './support/folders.ts';
import { newLab, NO_PDFS, turns, until, USUAL_TURNS } from './support/lab.ts';
import { startReceiver } from './support/receiver.ts';

const SERVICES = ['checkpoint-gate', 'session-runner', 'auditor', 'state-projector'];

it('takes --server once for each of three servers', async () => {
  const hosts = ['127.0.0.1:4301', '127.0.0.1:4302', '127.0.0.1:4303'];
  const flags = hosts.flatMap((host) => ['--server', host]);
  const { servers } = await newLab().json('deploy', 'init', ...flags, 'lab');
  expect(servers.map(({ address }) => address)).toEqual(hosts);
});

it('has the web service listen where its flags say, and refuses them for another service', async () => {
  const lab = newLab();
  await lab
    .start(['service', 'web', '--host', '127.0.0.2', '--port', '0'])
    .says('http://127.0.0.2:');
  const refused = await lab.attempt('service', 'auditor', '--port', '7340');
  expect(refused).toMatchObject({ code: 2, err: expect.stringContaining('Only web') });
});

it('refuses a restore by any role but admin, and leaves the lab open', async () => {
  const from = newLab();
  await from.init();
  await from.replab('backup', 'lab.backup');
  const deployment = await startDeployment();
  onTestFinished(deployment.stop);
  await provideStreams(deployment.options('admin'));
  const lab = newLab({ env: deployment.env('approver') });
  const restore = ['restore', join(from.desk, 'lab.backup')];

  const refused = await lab.attempt(...restore);
  expect(await lab.json('list')).toEqual([]);
  expect(refused).toMatchObject({ code: 3, err: expect.stringContaining('admin.env') });
  expect(await lab.start(restore, { env: deployment.env('admin') }).ended).toMatchObject({
    code: 0,
  });
});

it('leaves a reserved webhook to the notifier, and says how to start that', async () => {
  const deployment = await startDeployment({ webhook: ['team'] });
  onTestFinished(deployment.stop);
  await provideStreams(deployment.options('admin'));
  const settings = `${NO_PDFS}[[webhooks]]\nname = "team"\nformat = "slack"\nurl = "${(await startReceiver()).url}"\n`;
  const lab = newLab({ settings, env: deployment.env('approver') });
  expect(await lab.attempt('health')).toMatchObject({
    out: expect.stringContaining('replab service'),
    err: '',
  });
  const bus = await deployment.bus('notifier');
  await bus.durables.ensure({ role: 'webhook', name: 'team' }, 'now');
  const { enrol } = await lab.json('key', 'show');
  await lab.start(enrol.split(' ').slice(1), { env: deployment.env('admin') }).ended;
  const init = ['init', '--paper', 'paper.md', '--scope', 'All', '--agent', 'command:agent'];
  expect(await lab.attempt(...init)).toMatchObject({
    code: 0,
    err: expect.stringContaining('`replab service notifier`'),
  });
});

it('completes a replication with each service under its own user, and a key that an admin enrolled', async () => {
  const deployment = await startDeployment();
  onTestFinished(deployment.stop);
  const lab = newLab({ env: deployment.env('approver') });
  const asAdmin = async (...words) => {
    const { code, out, err } = await lab.start([...words, '--json'], {
      env: deployment.env('admin'),
    }).ended;
    expect(code, err).toBe(0);
    return JSON.parse(out);
  };
  await asAdmin('deploy', 'streams');
  const services = [
    lab.start(['service', 'git-archivist'], { env: deployment.env('git-archivist') }),
    ...SERVICES.map((name) =>
      lab.start(['service', name], {
        env: { ...deployment.env(name), REPLAB_HOME: folderWith({ 'replab.toml': NO_PDFS }) },
      }),
    ),
  ];

  const refused = await lab.attempt(
    'init',
    '--paper',
    'paper.md',
    '--scope',
    'All',
    '--agent',
    'command:agent',
  );
  const [, key] = /replab key enrol \S+\s+(ed25519:\S+)/.exec(refused.err);
  const { fingerprint } = await asAdmin('key', 'enroll', 'Ada L', key);
  await Promise.all(services.map(({ says }) => says('"msg":"Started."')));
  await lab.init();
  for (const checkpoint of ['plan', 'final']) {
    await until(() => lab.subjects().at(-1) === `[lab] Checkpoint ${checkpoint}: OPEN`);
    await lab.replab('approve', '--phase', checkpoint);
  }
  const approvals = await lab.replab('events', '--follow', '--type', 'checkpoint.approved');
  expect(approvals.out).toContain('signed with the key of Ada L.');

  expect(await asAdmin('key', 'revoke', 'Ada L')).toMatchObject({
    fingerprint,
    revoked: expect.any(String),
  });
  const status = await lab.json('status');
  expect(status.status).toBe('completed');
  expect(turns(status)).toEqual(USUAL_TURNS);
  expect(status.decisions).toMatchObject([
    { checkpoint: 'plan', approved: true, signer: 'human:Ada L' },
    { checkpoint: 'final', approved: true, signer: 'human:Ada L' },
  ]);
  expect(await lab.events('--signers')).toContainEqual(
    expect.objectContaining({ number: 1, signername: 'human:Ada L' }),
  );
  for (const { child, ended } of services) {
    child.kill('SIGTERM');
    const { code, err } = await ended;
    expect(code, err).toBe(0);
    expect(err).not.toContain('does not let');
  }
});
