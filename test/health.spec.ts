import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { PATIENTLY, startBus } from './support/bus.ts';
import { newLab, NO_PDFS } from './support/lab.ts';

const eventually = (check) => vi.waitFor(check, { ...PATIENTLY, timeout: 60_000, interval: 250 });

it('a runner reports its work and its labels, and at SIGTERM finishes that work and takes no more', async () => {
  const { server, bus } = await startBus();
  const lab = newLab({
    env: { REPLAB_NATS_URL: server.url },
    settings: `${NO_PDFS}[sessions]\nconcurrency = 1\nlabels = ["BigMem"]\n`,
    twists: { 'plan:*': 'until [ -e /session/go ]; do sleep 0.1; done; usual' },
  });
  await lab.init('--needs', 'bigmem');
  const runner = lab.start(['service', 'session-runner'], { env: { REPLAB_HEALTH_ADDRESS: '0' } });
  await runner.says('Started a session.');
  const ask = async (path) => {
    const response = await fetch(
      `http://127.0.0.1:${/"port":(\d+)/.exec(runner.said.err)[1]}${path}`,
    );
    return `${response.status} ${await response.text()}`;
  };
  await lab.init('--name', 'second', '--needs', 'gpu');
  await eventually(async () =>
    expect(await ask('/metrics')).toContain('replab_work_waiting{service="session-runner"} 1'),
  );
  expect(await ask('/metrics')).toMatch(
    /replab_work_running\S+ 1\n.*replab_events_total\{type="replab.session.started"\} 1/s,
  );
  expect(await ask('/metrics')).toContain(
    'replab_follower_lag{service="session-runner",follower="benchmarks"} 0',
  );
  expect(await ask('/healthz')).toBe('200 {"status":"ok"}');
  const refused = await lab.attempt('run', 'second');
  expect([refused.code, refused.err]).toEqual([
    3,
    expect.stringContaining('second needs a host with gpu'),
  ]);

  runner.child.kill('SIGTERM');
  await runner.says('Draining');
  expect(await ask('/healthz')).toBe('200 {"status":"draining"}');
  await eventually(async () => expect((await bus.leases.all())[0].offers).toEqual([]));
  const health = await lab.attempt('health', '--json');
  expect([health.code, JSON.parse(health.out)]).toMatchObject([
    1,
    {
      missing: expect.arrayContaining(['session-runner', 'auditor']),
      services: [
        {
          pid: runner.child.pid,
          draining: true,
          labels: ['bigmem', 'bubblewrap'],
          work: { capacity: 1, running: ['study'] },
        },
      ],
    },
  ]);

  const sessions = join(lab.home, 'lab', 'sessions');
  const folder = readdirSync(sessions, { recursive: true }).find((path) =>
    path.endsWith('session/brief.md'),
  );
  writeFileSync(join(sessions, folder, '..', 'go'), '');
  expect((await runner.ended).code).toBe(0);
  const lines = runner.said.err
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ project }) => project === 'study')).toMatchObject([
    { service: 'session-runner', event: 3, type: 'session.started' },
    { event: 3, msg: 'Started a session.' },
    { service: 'session-runner', event: 4, type: 'session.finished' },
  ]);
  const last = async (name) =>
    (await bus.log.read({ kind: 'replication', name })).at(-1).envelope.type;
  expect([await last('study'), await last('second')]).toEqual([
    'replab.session.finished',
    'replab.session.scheduled',
  ]);
});

it('a service sets aside a history that it cannot read, says so once, and is unwell when its server is gone', async () => {
  const { server, bus } = await startBus();
  const lab = newLab({ env: { REPLAB_NATS_URL: server.url } });
  await lab.init();
  const history = { kind: 'replication', name: 'study' };
  const last = (await bus.log.read(history)).at(-1);
  await bus.log.append(history, last, { ...last.envelope, type: 'replab.future.happened' });
  const projector = lab.start(['service', 'state-projector'], {
    env: { REPLAB_HEALTH_ADDRESS: '127.0.0.1:0' },
  });
  const reported = async () => (await bus.leases.all())[0]?.health.services[0];
  await eventually(async () =>
    expect(await reported()).toMatchObject({ lag: 0, set_aside: [{ name: 'study', event: 3 }] }),
  );

  const { out } = await lab.attempt('health');
  expect(out).toMatch(
    /state-projector +\S+ +0.*Set aside.*study, at event 3, by state-projector.*newer\s+replab/s,
  );
  const errors = projector.said.err
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ level }) => level === 'error');
  expect(errors).toMatchObject([
    { service: 'state-projector', project: 'study', replication: 'study', event: 3 },
  ]);

  await server.crash();
  const port = /"port":(\d+)/.exec(projector.said.err)[1];
  expect((await fetch(`http://127.0.0.1:${port}/healthz`)).status).toBe(503);
});
