import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '@replab/contracts';
import { localHuman } from '@replab/host';
import { accessFor, envFile, newPassword, newPasswords, serverFiles } from './credentials.ts';
import { plainPath, planFor, type DeployRequest, type Plan } from './plan.ts';
import { PUBLIC, SECRET, writeAll, type File } from './write-all.ts';

export interface ComposeRequest extends Pick<DeployRequest, 'subscriber' | 'webhook'> {
  readonly natsPort?: number;
}

const SHIPPED = fileURLToPath(new URL('../../../../deploy', import.meta.url));
const LOOPBACK = '127.0.0.1';
const MAX_PORT = 65_533;
/** The engine would make these for root, if they were missing. */
const MOUNTED = [
  ...['keys', 'tokens', 'images', 'locks', 'archivist/locks'].map((name) => `home/lab/${name}`),
  ...['home/projects', 'ssh'],
];
const TO_FILL_IN: File[] = [
  ['env/lab.env', '# Variables for every service, such as HTTPS_PROXY.\n', SECRET],
  ['env/secrets.env', '# The variables that `replab init --secret` may grant.\n', SECRET],
  ['home/replab.toml', '# The settings of every service, and of your commands.\n', SECRET],
];

/** Writes deploy/compose.yaml and all that it names. The services will run as `operator`. */
export async function writeCompose(
  typed: string,
  { natsPort = 4222, ...request }: ComposeRequest,
  operator = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 },
) {
  if (operator.uid === 0) {
    const remedy = 'Run this as an ordinary user, who will own the projects and type the commands.';
    throw new Refusal('bad-usage', 'The services run as you, and must not be root.', remedy);
  }
  if (natsPort > MAX_PORT) {
    const message = `${natsPort} cannot be the first of three ports.`;
    throw new Refusal('bad-usage', message, `Choose one up to ${MAX_PORT}.`);
  }
  const folder = plainPath(typed);
  const home = join(folder, 'home');
  const plan = planInContainers(request);
  const passwords = newPasswords(plan);
  const published = plan.servers.map((_, index) => ({ host: LOOPBACK, port: natsPort + index }));
  const database = newPassword();
  // Two folders of the same name must not share their volumes.
  const project = `replab-${randomBytes(3).toString('hex')}`;
  const onHost = passwords.users.filter(({ role }) => isOnHost(role));
  const inContainers = passwords.users.filter(({ role }) => role === 'admin' || !isOnHost(role));

  const files: File[] = [
    ['compose.yaml', await readFile(join(SHIPPED, 'compose.yaml'), 'utf8'), PUBLIC],
    ['seccomp.json', await readFile(join(SHIPPED, 'seccomp.json'), 'utf8'), PUBLIC],
    ['passwd', passwd(operator), PUBLIC],
    envFile('.env', {
      COMPOSE_PROJECT_NAME: project,
      LAB_USER: `${operator.uid}:${operator.gid}`,
      LAB_HOME: home,
      LAB_HOSTNAME: hostname(),
      ...Object.fromEntries(published.map(({ port }, at) => [`LAB_NATS_PORT_${at + 1}`, port])),
    }),
    ...(await serverFiles(plan, passwords)),
    ...onHost.map((user) =>
      envFile(`${user.role}.env`, { ...accessFor(user, published, folder), REPLAB_HOME: home }),
    ),
    ...inContainers.map((user) =>
      envFile(`env/${user.role}.env`, {
        ...accessFor(user, plan.servers, plan.installedAt),
        ...(user.role === 'state-projector' && {
          REPLAB_DATABASE_URL: `postgres://replab:${database}@postgres:5432/replab`,
        }),
      }),
    ),
    envFile('env/postgres.env', { POSTGRES_USER: 'replab', POSTGRES_PASSWORD: database }),
    ...TO_FILL_IN,
  ];
  await writeAll(folder, files, MOUNTED);
  const roles = Object.fromEntries(onHost.map(({ role }) => [role, join(folder, `${role}.env`)]));
  return { folder, project, home, roles };
}

function planInContainers(request: ComposeRequest): Plan {
  const [installedAt, server] = ['/etc/replab', ['server-1', 'server-2', 'server-3']];
  const plan = planFor(installedAt, { ...request, server, store: '/data' });
  const each = { folder: `${installedAt}/server`, alias: LOOPBACK, monitor: `${LOOPBACK}:8222` };
  return { ...plan, servers: plan.servers.map((one) => ({ ...one, ...each })) };
}

function isOnHost(role: string): boolean {
  return /^(admin|approver|subscriber(-.*)?)$/.test(role);
}

/** ssh refuses a user id that has no name, and the operator's key is enrolled under this one. */
function passwd({ uid, gid }: { uid: number; gid: number }): string {
  const name = localHuman().slice('human:'.length);
  return `${name}:x:${uid}:${gid}::/var/lib/replab:/bin/sh\n`;
}
