// What an installed package must be able to do. Each check takes the package's folder.
import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { ASSETS } from '../../services/web/src/http/assets.ts';
import { writeFiles } from './folders.ts';
import { newLab, until } from './lab.ts';
import { startNats } from './nats.ts';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** Its standard output. A failure shows both streams. */
export function outputOf(program, words, options = {}) {
  return promisify(execFile)(program, words, options).then(
    ({ stdout }) => stdout,
    ({ message, stdout }) => Promise.reject(new Error(`${message}${stdout}`)),
  );
}

/** A new lab, and the package's command in place of the checkout's. */
export function installedLab(folder, options) {
  const lab = newLab(options);
  const start = (...words) => lab.start(words, { program: join(folder, manifest.bin.replab) });
  async function replab(...words) {
    const { code, out, err } = await start(...words).ended;
    expect(code, `replab ${words.join(' ')}\n${out}${err}`).toBe(0);
    return out;
  }
  const json = async (...words) => JSON.parse(await replab(...words, '--json'));
  const inputs = ['--paper', 'paper.md', '--data', 'samples.txt', '--agent', 'command:agent'];
  const init = () => replab('init', ...inputs, '--scope', 'The total', '--name', 'study');
  return { desk: lab.desk, start, replab, json, init };
}

export async function checkTools(folder) {
  const lab = installedLab(folder, { settings: '[sandbox]\nruntime = "bubblewrap"\n' });
  expect(await lab.replab('--version')).toBe(`${manifest.version}\n`);
  const { checks } = await lab.json('doctor');
  const found = Object.fromEntries(checks.map((check) => [check.name, check.found]));
  expect(found).toMatchObject({
    PDFs: 'a trial document was rendered',
    'claude-code': expect.stringContaining(manifest.dependencies['@anthropic-ai/claude-code']),
    codex: expect.stringContaining(manifest.dependencies['@openai/codex']),
  });

  writeFiles(lab.desk, { 'sums/paper.md': '# Sums\n\n```js\nconsole.log(6 * 2)\n```\n' });
  expect(await lab.json('audit', 'sums/paper.md')).toMatchObject({ verdict: 'full' });

  // The recipe is read first. No engine is there, so nothing is built.
  const build = await lab.start('image', 'build', '--builder', 'docker').ended;
  expect([build.code, build.err]).toEqual([3, expect.stringContaining('Docker')]);
}

export async function checkSite(folder) {
  const lab = installedLab(folder);
  await lab.init();
  expect(await lab.json('run')).toMatchObject({ checkpoint: 'plan' });
  await lab.replab('public');
  const serving = lab.start('serve', '--port', '0');
  await until(() => serving.said.out.includes('token=') || serving.child.exitCode !== null);
  expect(serving.said.out, serving.said.err).toContain('token=');
  const site = new URL(/http\S+/.exec(serving.said.out)[0]).origin;
  async function get(path) {
    const reply = await fetch(site + path);
    expect(reply.status, path).toBe(200);
    return reply.text();
  }
  for (const name of ASSETS.keys()) expect(await get(`/assets/${name}`)).not.toBe('');
  expect(await get('/replications/study/files/plan/plan.md')).toMatch(/<p[^>]*>Add up\.<\/p>/);
  await until(async () => (await get('/api/replications?q=doubling')).includes('"study"'));
  expect(JSON.parse(await get('/openapi.json')).info.version).toBe(manifest.version);
}

const SUBSCRIBER = `import { connect } from 'replab/client';
import { describeEvents } from 'replab/client/schemas';

const lab = await connect({ url: process.argv[2] ?? '' });
await lab.subscribe({ name: 'me', types: ['replication.initialized'], catchUp: true }, (event) => {
  if (event.type === 'unreadable') throw new Error(event.reason);
  // @ts-expect-error The data is that of this type.
  void event.data.checkpoint;
  console.log(event.data.scope, describeEvents('1').has('asyncapi.json'));
});
await lab.close();
`;

/** `project` has the package in its node_modules. */
export async function checkClient(project, { skipLibCheck }) {
  const server = await startNats();
  onTestFinished(() => server.stop());
  const folder = join(project, 'node_modules', 'replab');
  await installedLab(folder, { env: { REPLAB_NATS_URL: server.url } }).init();
  writeFileSync(join(project, 'subscriber.mts'), SUBSCRIBER);
  const tsc = [join(REPOSITORY, 'node_modules/typescript/bin/tsc'), 'subscriber.mts', '--strict'];
  const node = ['--types', 'node', '--typeRoots', join(REPOSITORY, 'node_modules/@types')];
  const options = { cwd: project, env: {} };
  const rules = ['--module', 'nodenext', '--lib', 'esnext', '--skipLibCheck', `${skipLibCheck}`];
  await outputOf(process.execPath, [...tsc, ...node, ...rules], options);
  const said = await outputOf(process.execPath, ['subscriber.mjs', server.url], options);
  expect(said).toBe('The total true\n');
}

/** Each command that the shorter checks leave out, and the example up to its PDF. */
export async function checkEverythingElse(folder) {
  const lab = installedLab(folder, { settings: '[sandbox]\nruntime = "bubblewrap"\n' });
  const { path, result } = await lab.json('demo');
  expect(result).toBe('partially-replicated');
  const report = await outputOf('pdftotext', [join(path, 'final/report.pdf'), '-']);
  expect(report).toContain('1.41188');
  // A PDF is read by a package that is left out of the bundle.
  const paper = ['--paper', join(path, 'final/report.pdf'), '--agent', 'command:agent'];
  await lab.replab('init', ...paper, '--scope', 'All', '--name', 'again');
  expect((await lab.json('search', 'cloglog')).items).toContainEqual(
    expect.objectContaining({ name: 'budworm' }),
  );
  await lab.replab('export', 'budworm', '-o', 'budworm.zip');
  await lab.replab('verify', 'budworm.zip', '--rerun');
  await lab.replab('public', 'budworm');
  await lab.replab('publish', 'site');
  await lab.replab('schemas', 'schemas');
  await lab.replab('deploy', 'init', 'deployed', '--server', '127.0.0.1');
  const made = ['site/index.html', 'schemas/asyncapi.json', 'deployed/server-1/nats-server.conf'];
  expect(made.filter((name) => !existsSync(join(lab.desk, name)))).toEqual([]);

  const gate = lab.start('service', 'checkpoint-gate');
  await gate.says('checkpoint-gate');
  gate.child.kill('SIGTERM');
  expect((await gate.ended).code).toBe(0);
}
