import { spawn } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { encodeText, parseSettings } from '../../libs/contracts/src/index.ts';
import { openSandbox } from '../../libs/sandbox/src/index.ts';
import { RUNTIMES, runtimeUnavailable, startRuntime } from './runtimes.ts';

const ODD = `a, b: "été" $HOME -${'long '.repeat(30)}`;
const BUILT_LIBRARY = new URL('../../libs/sandbox/dist/index.js', import.meta.url).href;

/** Declares the same tests for each runtime on the test image, and for bubblewrap on the host. */
export function inEveryRuntime(declare) {
  for (const runtime of RUNTIMES) inRuntime(runtime, declare);
  inRuntime('bubblewrap', declare, { onHost: true });
}

export function inRuntime(runtime, declare, { onHost = false } = {}) {
  const title = onHost ? `${runtime} on the host's folders` : runtime;
  describe.skipIf(runtimeUnavailable(runtime))(title, () => declare(newBench(runtime, onHost)));
}

function newBench(runtime, onHost) {
  let root, engine, sandbox;
  const scratch = () => join(root, ODD, 'scratch');

  beforeAll(async () => {
    root = fs.mkdtempSync(join(tmpdir(), 'replab-sandbox-'));
    engine = await startRuntime(runtime, join(root, ODD, 'images'));
    sandbox = await open();
  });
  afterAll(async () => {
    await engine?.stop();
    fs.rmSync(root, { recursive: true, force: true });
  });

  /** `lines` are as under [sandbox] in replab.toml. */
  function options(lines = '', env = {}) {
    const settings = parseSettings(encodeText(`[sandbox]\n${lines}`)).sandbox;
    if (!/^runtime/m.test(lines)) settings.runtime = runtime;
    if (!/^image/m.test(lines) && !onHost) settings.image = engine.image;
    const images = join(root, ODD, 'images');
    return {
      settings,
      lab: 'this-lab',
      scratch: scratch(),
      images,
      env: { ...engine.env, ...env },
    };
  }
  const open = (lines = '', env = {}) => openSandbox(options(lines, env));

  function folder(files = {}) {
    const path = fs.mkdtempSync(join(root, ODD));
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(path, name), text);
    return path;
  }

  /** Runs a spec from a process of its own, and resolves at the command's first output. */
  async function runElsewhere(spec, { lab = 'this-lab', stdio = [] } = {}) {
    const place = lab === 'this-lab' ? {} : { lab, scratch: join(root, lab) };
    const job = { ...options(), ...place };
    const started = await runInProcess(job, spec, { stdio });
    onTestFinished(async () => {
      await started.stop();
      await (await openSandbox(job)).sweep(async () => false);
    });
    return started;
  }

  return {
    ...{ runtime, onHost, options, open, folder, runElsewhere, scratch },
    sandbox: () => sandbox,
    client: () => engine.client,
    run: (command, overrides = {}) => runIn(sandbox, command, overrides),
    containers: async () => (await engine.client?.listContainers({ all: true })) ?? [],
  };
}

export const specFor = (command) => ({
  key: randomUUID(),
  owner: 'the-test',
  command: typeof command === 'string' ? ['sh', '-c', command] : command,
  workdir: '/tmp',
  env: {},
  mounts: [],
  network: 'none',
  timeoutMs: 60_000,
});

export const workspace = (source) => ({
  workdir: '/workspace',
  mounts: [{ source, target: '/workspace', writable: true }],
});

export async function runIn(sandbox, command, overrides = {}) {
  const chunks = { stdout: [], stderr: [] };
  const onOutput = (chunk, stream) => {
    chunks[stream].push(chunk);
    overrides.onOutput?.(chunk, stream);
  };
  const result = await sandbox.run({ ...specFor(command), ...overrides, onOutput });
  const [bytes, errors] = [Buffer.concat(chunks.stdout), Buffer.concat(chunks.stderr)];
  return { ...result, bytes, stdout: bytes.toString(), stderr: errors.toString() };
}

/** With `uid`, the process becomes that user once it has loaded the library. */
export async function runInProcess(options, spec, { stdio = [], uid = undefined } = {}) {
  const script = `
    const { openSandbox } = await import(${JSON.stringify(BUILT_LIBRARY)});
    const [options, spec, uid] = JSON.parse(process.env.JOB);
    if (uid) process.setgroups([]), process.setgid(uid), process.setuid(uid);
    const sandbox = await openSandbox(options);
    process.send(sandbox.limits);
    await sandbox.run({ ...spec, onOutput: (chunk) => process.stdout.write(chunk) });`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], {
    env: { JOB: JSON.stringify([options, spec, uid]) },
    stdio: ['ignore', 'pipe', 'inherit', 'ipc', ...stdio],
  });
  const exited = once(child, 'exit');
  const stop = () => (child.kill('SIGKILL'), exited);
  onTestFinished(stop);
  const [[limits], [output]] = await Promise.race([
    Promise.all([once(child, 'message'), once(child.stdout, 'data')]),
    once(child, 'close').then(() => Promise.reject(new Error('The run said nothing.'))),
  ]);
  return { exited, stop, limits, output: output.toString() };
}

/** The host's processes whose command line holds the marker, whatever namespace they are in. */
export function processesWith(marker) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(marker);
    } catch {
      return false;
    }
  });
}

/** A long time to sleep that no other process names. */
export const uniqueSeconds = () => `600.${randomBytes(4).readUInt32BE()}`;
