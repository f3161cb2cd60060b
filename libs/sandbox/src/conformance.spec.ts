import { spawn } from 'node:child_process';
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import Docker from 'dockerode';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { dockerUnavailable, startDocker } from '../../../test/support/docker.ts';
import { openSandbox, scriptCommand } from './index.ts';

const ODD = `a, b: "été" $HOME -${'long '.repeat(30)}`;
const BUILT_LIBRARY = new URL('../dist/index.js', import.meta.url).href;
const noDocker = dockerUnavailable();

/** The host's processes whose command line holds the marker, whatever namespace they are in. */
function processesWith(marker) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(marker);
    } catch {
      return false;
    }
  });
}

/** A long time to sleep that no other process names. */
const uniqueSeconds = () => `600.${randomBytes(4).readUInt32BE()}`;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function hostServer() {
  const server = createServer((request, response) => response.end(`host saw ${request.url}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

for (const runtime of ['bubblewrap', 'docker']) {
  describe.skipIf(runtime === 'docker' && noDocker)(`a ${runtime} sandbox`, () => {
    let root, daemon, options, sandbox;

    beforeAll(async () => {
      root = fs.mkdtempSync(join(tmpdir(), 'replab-sandbox-'));
      daemon = runtime === 'docker' ? await startDocker() : undefined;
      options = {
        settings: { ...parseSettings().sandbox, runtime, ...(daemon && { image: daemon.image }) },
        lab: 'this-lab',
        scratch: join(root, ODD, 'scratch'),
        env: { PATH: process.env.PATH, DOCKER_HOST: daemon?.host },
      };
      sandbox = await openSandbox(options);
    });

    afterAll(async () => {
      await daemon?.stop();
      fs.rmSync(root, { recursive: true, force: true });
    });

    function folder(files = {}) {
      const path = fs.mkdtempSync(join(root, ODD));
      for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(path, name), text);
      return path;
    }
    const workspace = (source) => ({
      workdir: '/workspace',
      mounts: [{ source, target: '/workspace', writable: true }],
    });
    const specFor = (command) => ({
      key: randomUUID(),
      owner: 'the-test',
      command: typeof command === 'string' ? ['sh', '-c', command] : command,
      workdir: '/tmp',
      env: {},
      mounts: [],
      network: 'none',
      timeoutMs: 60_000,
    });

    async function run(command, overrides = {}, within = sandbox) {
      const chunks = { stdout: [], stderr: [] };
      const onOutput = (chunk, stream) => {
        chunks[stream].push(chunk);
        overrides.onOutput?.(chunk, stream);
      };
      const result = await within.run({ ...specFor(command), ...overrides, onOutput });
      const [bytes, errors] = [Buffer.concat(chunks.stdout), Buffer.concat(chunks.stderr)];
      return { ...result, bytes, stdout: bytes.toString(), stderr: errors.toString() };
    }

    /** Runs a spec from a process of its own, and resolves at the command's first output. */
    async function runElsewhere(spec, { lab = options.lab, stdio = [] } = {}) {
      const script = `
        const { openSandbox } = await import(${JSON.stringify(BUILT_LIBRARY)});
        const [options, spec] = JSON.parse(process.env.JOB);
        const sandbox = await openSandbox(options);
        await sandbox.run({ ...spec, onOutput: (chunk) => process.stdout.write(chunk) });`;
      const scratch = lab === options.lab ? options.scratch : join(root, lab);
      const child = spawn(process.execPath, ['--input-type=module', '-e', script], {
        env: { JOB: JSON.stringify([{ ...options, lab, scratch }, spec]) },
        stdio: ['ignore', 'pipe', 'inherit', ...stdio],
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const exited = once(child, 'exit');
      const [output] = await once(child.stdout, 'data');
      return { child, exited, output: output.toString() };
    }

    const containers = () =>
      new Docker({ socketPath: daemon.host.replace('unix://', '') }).listContainers({ all: true });

    describe('shows nothing of the host', () => {
      test('its environment is bare, but for what the run adds', async () => {
        vi.stubEnv('LAB_SECRET', 'host-only-value');
        onTestFinished(() => void vi.unstubAllEnvs());
        const given = 'two\nlines, "$(quoted)" é';
        const { stdout } = await run(['env', '-0'], { env: { GIVEN: given } });
        const variables = stdout.split('\0').filter(Boolean);
        expect(variables).toContain(`GIVEN=${given}`);
        const allowed = /^(GIVEN|PATH|HOME|USER|LANG|PWD|HOSTNAME|SHLVL|_|IS_SANDBOX)=/;
        expect(variables.filter((variable) => !allowed.test(variable))).toEqual([]);

        const everyProcess = await run('cat /proc/[0-9]*/environ');
        expect(everyProcess.stdout).toContain('LANG=C.UTF-8');
        expect(everyProcess.stdout).not.toContain('host-only-value');
      });

      test("the user's files, the lab's own and the system's credentials are not there", async () => {
        const paths = [join(folder({ note: '' }), 'note'), options.scratch, import.meta.filename];
        paths.push(homedir(), '/etc/shadow', '/etc/ssh', '/etc/ssl/private', '/etc/pip.conf');
        paths.push('/etc/npmrc', '/usr/local/etc/npmrc', '/etc/gitconfig', '/run/docker.sock');
        const listExisting = 'for path; do if [ -e "$path" ]; then echo "$path"; fi; done';
        const { stdout } = await run(['sh', '-c', listExisting, 'sh', '/usr/bin', ...paths]);
        expect(stdout).toBe('/usr/bin\n');
      });

      test('a descriptor that the lab inherited does not get in', async () => {
        const descriptor = fs.openSync(join(folder({ lock: 'held by the lab' }), 'lock'), 'r');
        const { output, exited } = await runElsewhere(
          specFor('echo "read: $(cat /proc/self/fd/43 2> /dev/null)"'),
          { stdio: [...Array(40).fill('ignore'), descriptor] },
        );
        await exited;
        fs.closeSync(descriptor);
        expect(output).toBe('read: \n');
      });

      test('it has a named user with no capabilities, whom Claude Code accepts', async () => {
        const { stdout } = await run(
          'whoami; grep CapEff /proc/self/status; [ "$(id -u)" != 0 -o "$IS_SANDBOX" = 1 ] && echo ok',
        );
        expect(stdout).toBe('agent\nCapEff:\t0000000000000000\nok\n');
      });

      test('its home and /tmp start empty, and are gone afterwards', async () => {
        const first = await run('mkdir -p ~/a/b /tmp/a/b && chmod 0 ~/a /tmp/a');
        expect(first.exitCode).toBe(0);
        expect(fs.readdirSync(options.scratch)).toEqual([]);
        expect((await run('find ~ /tmp')).stdout).toBe('/home/agent\n/tmp\n');
      });
    });

    describe('mounts', () => {
      test("what it writes in a folder with an odd name belongs to the lab's user", async () => {
        const source = folder({ 'in é.txt': 'given' });
        await run('mkdir made && cat "in é.txt" > made/out', workspace(source));
        expect(fs.readFileSync(join(source, 'made/out'), 'utf8')).toBe('given');
        expect(fs.statSync(join(source, 'made/out')).uid).toBe(process.getuid());
      });

      test('only a writable mount can be changed, in whatever order they are given', async () => {
        const prompts = folder({ role: 'original' });
        const mounts = [
          { source: prompts, target: '/workspace/a, b: c', writable: false },
          { source: join(prompts, 'role'), target: '/brief.md', writable: false },
          ...workspace(folder()).mounts,
        ];
        const paths = ['/workspace/a, b: c/role', '/brief.md', '/usr/bin/sh', '/etc/passwd', '/'];
        paths.push('/opt/replab/node/node', '/proc/sys/vm/swappiness', '/workspace');
        const listWritable = 'cat "$1"; for path; do [ ! -w "$path" ] || echo " $path"; done';
        const { stdout } = await run(['sh', '-c', listWritable, 'sh', ...paths], { mounts });
        expect(stdout).toBe('original /workspace\n');
      });

      test('a mount that cannot be made is an error, not a failed command', async () => {
        await expect(run('true', workspace(join(root, 'missing')))).rejects.toThrow(/missing/);
        const onAFile = [{ source: folder(), target: '/usr/bin/env', writable: false }];
        await expect(run('true', { mounts: onAFile })).rejects.toThrow(/sandbox did not start/);
        expect(fs.readdirSync(options.scratch)).toEqual([]);
        if (daemon) expect(await containers()).toEqual([]);
      });
    });

    describe('commands', () => {
      test.each([
        ['exit 0', 0],
        ['exit 3', 3],
        ['kill -TERM $$', 143],
        ['kill -KILL $$', 137],
        [['no-such-command'], 127],
        [['/etc/passwd'], 126],
      ])('%j ends with %i, with or without the launcher', async (command, exitCode) => {
        for (const network of ['none', 'proxy']) {
          expect(await run(command, { network })).toMatchObject({ ended: 'exited', exitCode });
        }
      });

      test('arguments stay text, input is empty and the two outputs stay apart', async () => {
        const words = ['', 'a b', '$(id)', '--help', "it's\n"];
        const script = 'cat; printf "[%s]" "$@" > /dev/stdout; echo trouble > /dev/stderr';
        expect(await run(['sh', '-c', script, 'sh', ...words], { network: 'proxy' })).toMatchObject(
          {
            stdout: words.map((word) => `[${word}]`).join(''),
            stderr: 'trouble\n',
          },
        );
      });

      test('a NUL or an overlong argument is refused before anything starts', async () => {
        await expect(run('true', { env: { A: 'a\0b' } })).rejects.toMatchObject({
          code: 'bad-input',
        });
        await expect(run(['echo', 'x'.repeat(200_000)])).rejects.toMatchObject({
          code: 'too-large',
        });
      });

      test('32 MB on each output arrives byte for byte', async () => {
        const data = randomBytes(32 << 20);
        const onError = createHash('sha256');
        const { bytes } = await run('cat data >&2 & cat data; wait', {
          ...workspace(folder({ data })),
          onOutput: (chunk, stream) => stream === 'stderr' && onError.update(chunk),
        });
        expect([sha256(bytes), onError.digest('hex')]).toEqual([sha256(data), sha256(data)]);
      });

      test('no output is lost when the lab stalls while the command ends', async () => {
        // It writes until nothing more fits between it and the lab, notes how much, and ends.
        const fill = `
          const fs = require('fs');
          const out = fs.openSync('/dev/stdout', fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
          let sent = 0;
          for (let last = Date.now(); Date.now() - last < 300; ) {
            try { sent += fs.writeSync(out, Buffer.alloc(4096)); last = Date.now(); } catch {}
          }
          fs.writeFileSync('sent', String(sent));`;
        const source = folder();
        const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
        const stall = () => {
          if (stall.done) return;
          stall.done = true;
          for (let tries = 0; tries < 3000 && !fs.existsSync(join(source, 'sent')); tries++)
            block(10);
          // Docker waits two seconds for a slow reader.
          block(2500);
        };
        const { bytes } = await run(['node', '-e', fill], {
          ...workspace(source),
          onOutput: stall,
        });
        expect(bytes.length).toBe(Number(fs.readFileSync(join(source, 'sent'), 'utf8')));
      });

      test("the lab's Node is last on the PATH, and can start copies of itself", async () => {
        const { stdout } = await run('echo "${PATH##*:}"; "${PATH##*:}/node" parent.cjs', {
          ...workspace(
            folder({
              'parent.cjs': "require('child_process').fork('child.cjs')",
              'child.cjs': 'console.log(process.version)',
            }),
          ),
        });
        expect(stdout).toBe(`/opt/replab/bin\n${process.version}\n`);
      });

      test.each([
        ['no shebang', 'echo "ran $0"\n'],
        ['a bash shebang', '#!/bin/bash -e\n[[ 1 ]] && echo "ran $0"\n'],
        ['a node shebang', '#!/usr/bin/env node\nconsole.log("ran", process.argv[1])\n'],
        ['CRLF and no shebang', 'word=ran\r\n\r\necho "$word $0"\r\n'],
        ['a BOM and CRLF', '\uFEFF#!/usr/bin/env bash\r\nset -eu\r\n[[ 1 ]] && echo "ran $0"\r\n'],
        [
          'CRLF that looks for itself',
          '#!/bin/bash\r\nif [ "${BASH_SOURCE[0]:-$0}" = "$0" ]; then\r\n echo "ran $0"\r\nfi\r\n',
        ],
        ['a BOM, for node', '\uFEFF#!/usr/bin/env node\r\nconsole.log("ran", process.argv[1])\r\n'],
      ])('a script that is not executable runs with %s', async (_, text) => {
        const command = scriptCommand('/workspace/my script', Buffer.from(text));
        expect(await run(command, workspace(folder({ 'my script': text })))).toMatchObject({
          stdout: 'ran /workspace/my script\n',
          stderr: '',
          exitCode: 0,
        });
      });

      test.each(['bash', 'sh'])(
        'a %s script with CRLF lets the scripts it calls find themselves',
        async (shell) => {
          const outer = `#!/bin/${shell}\r\nbash inner\r\nexit 4\r\n`;
          const source = folder({ outer, inner: 'echo "${BASH_SOURCE[0]}"' });
          expect(
            await run(scriptCommand('outer', Buffer.from(outer)), workspace(source)),
          ).toMatchObject({
            stdout: 'inner\n',
            exitCode: 4,
          });
        },
      );
    });

    describe('network', () => {
      const fetching = (url) => [
        'node',
        '-e',
        `fetch('${url}').then((reply) => reply.text(), (error) => error.cause.code).then(console.log)`,
      ];
      const greeter = (port, text) => {
        const server = createServer((_, response) => response.end(text));
        return { port, accept: (connection) => server.emit('connection', connection) };
      };

      test.each(['none', 'proxy'])('with %s it has only its own loopback', async (network) => {
        const { stdout } = await run('cat /proc/net/dev', { network });
        expect(stdout.match(/\w+(?=:)/g)).toEqual(['lo']);
        const attempt = await run(fetching(`http://127.0.0.1:${await hostServer()}`), { network });
        expect(attempt.stdout).toBe('ECONNREFUSED\n');
      });

      test('runs at the same time each reach their own service on the same port', async () => {
        const reach = (text) =>
          run(fetching('http://127.0.0.1:3128'), {
            network: 'proxy',
            services: [greeter(3128, text)],
          });
        const results = await Promise.all(['one', 'two', 'three'].map(reach));
        expect(results.map(({ stdout }) => stdout)).toEqual(['one\n', 'two\n', 'three\n']);
      });

      test('a service can still answer after the client has finished sending', async () => {
        const accept = (connection) => {
          let count = 0;
          connection.on('data', (chunk) => (count += chunk.length));
          connection.on('end', () => connection.end(String(count)));
        };
        const send = "net.connect(7000, '127.0.0.1').end(Buffer.alloc(5e6)).pipe(process.stdout)";
        const { stdout } = await run(['node', '-e', send], { services: [{ port: 7000, accept }] });
        expect(stdout).toBe('5000000');
      });

      test('a service is reachable with a direct network too', async () => {
        const vacated = createServer();
        await once(vacated.listen(0, '127.0.0.1'), 'listening');
        const { port } = vacated.address();
        await once(vacated.close(), 'close');
        const services = [greeter(port, 'hello')];
        const result = await run(fetching(`http://127.0.0.1:${port}`), {
          network: 'direct',
          services,
        });
        expect(result.stdout).toBe('hello\n');
      });

      test("the proxy reaches the host's server only when the lab lists it", async () => {
        const port = await hostServer();
        const script = `console.log(process.env.NO_PROXY);
          http.get(process.env.HTTP_PROXY, { path: 'http://127.0.0.1:${port}/data' },
            (reply) => reply.pipe(process.stdout))`;
        const refused = await run(['node', '-e', script], { network: 'proxy' });
        expect(refused.stdout).toContain('allow_hosts');

        const settings = { ...options.settings, allow_hosts: [`127.0.0.1:${port}`] };
        const listing = await openSandbox({ ...options, settings });
        const allowed = await run(['node', '-e', script], { network: 'proxy' }, listing);
        expect(allowed.stdout).toBe('127.0.0.1,localhost\nhost saw /data');
      });
    });

    describe('ending', () => {
      test('a command that ignores signals is killed at its deadline', async () => {
        const seconds = uniqueSeconds();
        const result = await run(`trap "" TERM INT; sleep ${seconds}`, { timeoutMs: 1000 });
        expect(result).toMatchObject({ ended: 'timed-out', exitCode: null });
        expect(processesWith(seconds)).toEqual([]);
      });

      test('a deadline that passes while the sandbox is starting still kills it', async () => {
        expect((await run('sleep 600', { timeoutMs: 1 })).ended).toBe('timed-out');
      });

      test('an abort kills it, and keeps what it said', async () => {
        const stop = new AbortController();
        const result = await run('echo begun; sleep 600', {
          signal: stop.signal,
          onOutput: () => stop.abort(),
        });
        expect(result).toMatchObject({ ended: 'aborted', exitCode: null, stdout: 'begun\n' });
        expect(await run('echo begun', { signal: stop.signal })).toMatchObject({
          ended: 'aborted',
          stdout: '',
        });
      });

      test('a listener that throws ends the run with its error', async () => {
        const onOutput = () => {
          throw new Error('The disk is full.');
        };
        await expect(run('echo begun; sleep 600', { onOutput })).rejects.toThrow('disk is full');
      });

      test('background processes are dead by the time the run resolves', async () => {
        const seconds = uniqueSeconds();
        const result = await run(
          `mkfifo up; setsid sh -c 'echo > up; exec sleep ${seconds}' & cat up`,
        );
        expect(result).toMatchObject({ ended: 'exited', exitCode: 0, stdout: '\n' });
        expect(processesWith(seconds)).toEqual([]);
        if (daemon) expect(await containers()).toEqual([]);
      });

      test("after kill -9 of its owner a sweep leaves nothing of it, and spares others' runs", async () => {
        const start = async (owner, lab) => {
          const seconds = uniqueSeconds();
          const spec = { ...specFor(`echo up; sleep ${seconds}`), owner, key: `${owner}-key` };
          return { seconds, ...(await runElsewhere(spec, { lab })) };
        };
        const dead = await start('dead');
        const others = [await start('living'), await start('stranger', 'other-lab')];
        expect(processesWith(dead.seconds)).not.toEqual([]);
        dead.child.kill('SIGKILL');
        await dead.exited;

        await sandbox.sweep(async (owner) => owner === 'living');
        await expect.poll(() => processesWith(dead.seconds), { timeout: 20_000 }).toEqual([]);
        for (const { seconds } of others) expect(processesWith(seconds)).not.toEqual([]);
        expect(fs.readdirSync(options.scratch)).toHaveLength(1);
        if (daemon) {
          const keys = (await containers()).map(({ Labels }) => Labels['replab.key']);
          expect(keys.sort()).toEqual(['living-key', 'stranger-key']);
        }
      });
    });

    test('"auto" takes Docker only when its daemon answers and has the image', async () => {
      const settings = { ...options.settings, runtime: 'auto' };
      const env = { ...options.env, DOCKER_HOST: daemon?.host ?? `unix://${root}/none.sock` };
      expect(await openSandbox({ ...options, settings, env })).toMatchObject({
        runtime,
        image: daemon ? expect.stringMatching(/^sha256:[\da-f]{64}$/) : null,
      });
      const absent = { ...options, env, settings: { ...settings, image: 'absent:latest' } };
      expect((await openSandbox(absent)).runtime).toBe('bubblewrap');
    });

    if (runtime === 'docker') {
      test('asking for an image that is not there says how to build it', async () => {
        const settings = { ...options.settings, image: 'absent:latest' };
        await expect(openSandbox({ ...options, settings })).rejects.toMatchObject({
          code: 'machine-lacks',
          remedy: expect.stringContaining('docker build --tag absent:latest images/session'),
        });
      });
    }
  });
}
