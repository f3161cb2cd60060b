// Runs the log's tests on each nats-server that is named, and with three replicas where it can have them.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const DEPLOY = 'services/cli/src/deploy';
const SPECS = [
  'libs/eventlog',
  ...readdirSync(resolve(ROOT, DEPLOY))
    .filter((name) => name.endsWith('.spec.ts'))
    .map((name) => `${DEPLOY}/${name}`),
];

const servers = process.argv.slice(2).map((path) => resolve(process.env['INIT_CWD'] ?? '', path));
const versions = servers.map((server) => {
  const said = spawnSync(server, ['--version'], { encoding: 'utf8' });
  return said.status === 0 ? /v(\d+\.\d+\.\d+)/.exec(said.stdout)?.[1] : undefined;
});
if (servers.length === 0 || versions.includes(undefined)) {
  console.error('Name programs that are nats-server: npm run test:servers -- PATH [PATH…]');
  process.exit(2);
}

const results = servers.map((server, index) => {
  const version = versions[index] ?? '';
  const isOld = version.localeCompare('2.10.23', 'en', { numeric: true }) < 0;
  const specs = SPECS.filter((spec) => !(isOld && spec.endsWith('/replicas.spec.ts')));
  const env = { ...process.env, REPLAB_TEST_NATS: server };
  const run = spawnSync('npx', ['vitest', 'run', ...specs], { cwd: ROOT, env, stdio: 'inherit' });
  if (run.status !== 0) process.exitCode = 1;
  return `nats-server ${version}: ${run.status === 0 ? 'passed' : 'FAILED'}`;
});
console.log(results.join('\n'));
