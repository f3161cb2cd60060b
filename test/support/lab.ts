import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { PAPER, shellAgent } from './agent.ts';
import { folderWith } from './folders.ts';

const REPLAB = fileURLToPath(new URL('../../services/cli/bin/replab.js', import.meta.url));
export const NO_PDFS = '[sandbox]\nruntime = "bubblewrap"\n[documents]\npdf = false\n';

export function until(condition) {
  return vi.waitUntil(condition, { timeout: 60_000, interval: 25 });
}

/** A new home, and the built `replab` command with none of this machine's environment. */
export function newLab({ settings = NO_PDFS, env = {}, twists = {} } = {}) {
  const desk = folderWith({
    'my lab é/replab.toml': settings,
    'paper.md': PAPER,
    'samples.txt': '1\n2\n3\n',
    agent: { executable: shellAgent(twists) },
  });
  const home = join(desk, 'my lab é');
  const folder = join(home, 'projects', 'study');
  // An engine of the machine's is none of a test's business.
  const engines = { DOCKER_HOST: `unix://${desk}/none`, CONTAINER_HOST: `unix://${desk}/none` };
  const variables = { PATH: process.env.PATH, HOME: desk, REPLAB_HOME: home, ...engines, ...env };
  const started = [];

  function start(words, { cwd = desk, env: more = {}, program = REPLAB } = {}) {
    const options = { cwd, env: { ...variables, ...more }, detached: true };
    const child = spawn(process.execPath, [program, ...words], options);
    const said = { out: '', err: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (said.out += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (said.err += text));
    const ended = once(child, 'close').then(([code]) => ({ code, ...said }));
    const running = { child, said, ended, says: (text) => until(() => said.err.includes(text)) };
    started.push(running);
    return running;
  }

  const attempt = (...words) => start(words).ended;
  async function replab(...words) {
    const result = await attempt(...words);
    expect(result.code, `replab ${words.join(' ')}\n${result.err}`).toBe(0);
    return result;
  }
  /** Runs a script in which `replab` is the command, up to the first line that fails. */
  async function shell(script) {
    const defined = `replab() { "${process.execPath}" "${REPLAB}" "$@"; }\n${script}`;
    return (await promisify(execFile)('bash', ['-ec', defined], { cwd: desk, env: variables }))
      .stdout;
  }
  const json = async (...words) => JSON.parse((await replab(...words, '--json')).out);

  onTestFinished(async () => {
    for (const { child } of started) child.kill('SIGKILL');
    if (existsSync(join(home, 'lab', 'residents'))) await attempt('down');
    await until(() => processesIn(home).length === 0);
  });

  const inputs = ['--paper', 'paper.md', '--data', 'samples.txt', '--agent', 'command:agent'];
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const git = (...words) =>
    execFileSync('git', words, { cwd: folder, env: variables, encoding: 'utf8' }).trimEnd();
  return {
    ...{ desk, home, folder, start, attempt, replab, shell, json, read, git },
    init: (...more) => json('init', ...inputs, '--scope', 'The total', '--name', 'study', ...more),
    has: (path) => existsSync(join(folder, path)),
    subjects: () => git('log', '--reverse', '--format=%s').split('\n'),
    events: async (...words) =>
      (await replab('events', '--json', ...words)).out
        .split('\n')
        .flatMap((line) => (line ? JSON.parse(line) : [])),
    leftRunning: () => processesIn(home),
  };
}

/** A new lab whose one replication has been run, with no checkpoints, as far as it goes. */
export async function runAutonomously(options, ...flags) {
  const lab = newLab(options);
  await lab.init('--involvement', 'autonomous', ...flags);
  const { code, out, err } = await lab.attempt('run', '--json');
  return { lab, code, err, status: JSON.parse(out) };
}

/** The server, its keeper and the residents all work inside the home. */
function processesIn(home) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(home);
    } catch {
      return false;
    }
  });
}

/** Each session as "step phase outcome". */
export function turns(status) {
  return status.sessions.map(({ step, phase, outcome }) =>
    [step, phase, outcome].filter(Boolean).join(' '),
  );
}

export const USUAL_TURNS = [
  'plan done',
  'workplan done',
  'execute add done',
  'review add approve',
  'synthesis done',
  'peer-review accept',
];
