import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inEveryRuntime, workspace } from '../../../../test/support/sandbox-bench.ts';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

inEveryRuntime(({ run, folder }) => {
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
    expect(await run(['sh', '-c', script, 'sh', ...words], { network: 'proxy' })).toMatchObject({
      stdout: words.map((word) => `[${word}]`).join(''),
      stderr: 'trouble\n',
    });
  });

  test('the command gets the certificates that its launcher does without', async () => {
    const script = 'echo $NODE_EXTRA_CA_CERTS; grep -c NODE_EXTRA_CA_CERTS /proc/$PPID/environ';
    const { stdout } = await run(script, { network: 'proxy' });
    expect(stdout).toBe('/opt/replab/ca-bundle.pem\n0\n');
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
      for (let tries = 0; tries < 3000 && !fs.existsSync(join(source, 'sent')); tries++) block(10);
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

  test('a script that ends its own process group, as clean-up traps do, ends in the usual way', async () => {
    expect(await run('trap "exit 5" TERM; sleep 600 & kill 0; wait')).toMatchObject({
      exitCode: 5,
    });
  });
});
