// The units of deploy/, installed as docs/deploy.md says, under a systemd in a container.
import { afterAll, expect, inject, it } from 'vitest';
import { example, makeSlowAgent, VERDICTS } from './example.ts';
import { eventually, operatorAt } from './site.ts';

const PACKAGE = '/usr/local/lib/node_modules/replab';
const SERVICES =
  'checkpoint-gate,session-runner,auditor,git-archivist,state-projector,web,notifier';

const operator = operatorAt(inject('site'));
const type = (script) =>
  operator.type(`docker exec -i -w /root host bash -e <<'END'\n${script}\nEND`);
const asAdmin = (script) => type(`set -a; . /etc/replab/admin.env; set +a\n${script}`);
const status = async (name) => JSON.parse(await asAdmin(`replab status ${name} --json`));

afterAll(() => operator.type('docker rm --force host'));

it('starts a server and the services', async () => {
  await operator.type(`docker run --detach --pull never --name host --network none --tmpfs /run \\
    --cpu-shares 8192 --cgroupns private --cap-add SYS_ADMIN --security-opt seccomp=unconfined \\
    --security-opt apparmor=unconfined --security-opt systempaths=unconfined \\
    trial-systemd sh -c 'umount -R /sys/fs/cgroup && exec /lib/systemd/systemd'`);
  await eventually(() => type('systemctl is-active multi-user.target'));
  await type(`
    useradd --system nats
    useradd --system --home-dir /var/lib/replab replab
    replab deploy init /etc/replab --server 127.0.0.1 --store /var/lib/nats
    chown -R nats /etc/replab/server-1
    cp ${PACKAGE}/deploy/*.service /etc/systemd/system/
    systemd-analyze verify replab@web.service replab-nats@server-1.service
    systemctl enable --now replab-nats@server-1`);
  await eventually(() => asAdmin('replab deploy streams'));
  await type(`systemctl enable --now replab@{${SERVICES}}`);
  await eventually(() => asAdmin('replab health'));
});

it('runs the example in sandboxes, from within the hardened units', async () => {
  await asAdmin(`replab init ${example(PACKAGE, 'one')} --involvement autonomous`);
  await eventually(async () => expect((await status('one')).status).toBe('completed'));
  expect((await status('one')).claims.map(({ verdict }) => verdict)).toEqual(VERDICTS);
  await eventually(() => type('test -f /var/lib/replab/projects/one/final/report.tex'));
});

it('lets a session finish when the server and the services are stopped together', async () => {
  await asAdmin(`${makeSlowAgent(PACKAGE)}\nreplab init ${example(PACKAGE, 'two', 'slow')}`);
  await eventually(async () => expect((await status('two')).sessions).toHaveLength(1));
  await type(`systemctl stop replab-nats@server-1 replab@{${SERVICES}}`);
  expect(await type(`systemctl list-units --failed --no-legend 'replab*'`)).toBe('');
  await type('systemctl start replab-nats@server-1');
  const { sessions } = await eventually(() => status('two'));
  expect(sessions).toMatchObject([{ outcome: 'done' }]);
});

it('starts a service again that was killed', async () => {
  const state = 'systemctl show --value -p NRestarts -p SubState replab@auditor';
  await type('systemctl start replab@auditor && systemctl kill --signal KILL replab@auditor');
  await eventually(async () => expect(await type(state)).toBe('1\nrunning'));
});
