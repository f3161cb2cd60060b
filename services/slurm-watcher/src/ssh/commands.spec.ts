import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { clientOf, KINDS, soon, sshdForTest } from '../../../../test/support/ssh-client.ts';
import { sshdUnavailable } from '../../../../test/support/sshd.ts';

const MIB = 1024 * 1024;

/** Mebibytes that all differ, in one buffer that is used again and again. */
function* numbered(count: number, seen = (_chunk: Buffer): unknown => _chunk) {
  const chunk = Buffer.alloc(MIB);
  for (let index = 0; index < count; index++) {
    seen(chunk.fill(`${index},`));
    yield chunk;
  }
}

describe.skipIf(sshdUnavailable()).each(KINDS)('commands through the %s ssh', (kind) => {
  async function connected(options = {}) {
    const login = await sshdForTest(options);
    return { login, ...clientOf(kind, login.settings) };
  }

  it('gives the output, the errors and the status of a command that fails', async () => {
    const { run, login } = await connected({ banner: 'Welcome' });
    const input = [Buffer.from('é\n~.\n'), new Uint8Array(), new Uint8Array([33])];
    expect(await run(`pwd; cat; echo "it's bad" >&2; exit 3`, { input })).toEqual({
      status: 3,
      stdout: `Welcome\n${login.home}\né\n~.\n!`,
      stderr: "it's bad\n",
    });
  });

  it('takes a command that is killed for a result, and runs it only once', async () => {
    const { run, login } = await connected();
    // OpenSSH's client does not tell which signal it was.
    expect((await run('kill -TERM $$')).status).toBe(kind === 'system' ? 255 : 143);
    expect(login.commands()).toBe(1);
  });

  it('keeps only the end of a flood of errors', async () => {
    const { run } = await connected();
    const { stderr } = await run('seq 1000000 >&2');
    expect(stderr).toMatch(/\n1000000\n$/);
    expect(stderr.length).toBeLessThan(20_000);
  });

  it('carries a stream both ways, and holds the input back while the reader rests', async () => {
    const { run } = await connected();
    const [sent, received] = [createHash('sha1'), createHash('sha1')];
    let [ahead, furthestAhead] = [0, 0];
    const input = numbered(64, (chunk) => {
      sent.update(chunk);
      furthestAhead = Math.max(furthestAhead, (ahead += chunk.length));
    });
    const read = async (output) => {
      // Time enough for all of the input to be taken, if nothing held it back.
      await run('head -c 64M /dev/zero', { read: () => Promise.resolve() });
      for await (const chunk of output) {
        received.update(chunk);
        ahead -= chunk.length;
      }
    };
    expect((await run('cat', { input, read })).status).toBe(0);
    expect(received.digest('hex')).toBe(sent.digest('hex'));
    expect(furthestAhead).toBeLessThan(16 * MIB);
  });

  it('stops an endless input when the command exits, and closes it', async () => {
    const { run } = await connected();
    const input = createReadStream('/dev/zero');
    expect(await run('head -c 4; exit 7', { input })).toMatchObject({
      status: 7,
      stdout: '\0\0\0\0',
    });
    await soon(() => expect(input.destroyed).toBe(true));
    const stalled = new Readable({ read() {} });
    expect((await run('true', { input: stalled })).status).toBe(0);
    expect(stalled.destroyed).toBe(true);
  });

  it.each([
    ['leaves its loop', async (output) => void (await Readable.from(output).take(1).toArray())],
    ['drops its iterator', async (output) => void (await output[Symbol.asyncIterator]().next())],
  ])('drops the rest of the output when the reader %s', async (_, read) => {
    const { run } = await connected();
    expect((await run('head -c 10M /dev/zero && exit 4', { read })).status).toBe(4);
  });

  it('throws what the input, the reader or the signal throws, and stays connected', async () => {
    const { run, login } = await connected();
    const mine = new Error('mine');
    async function* input() {
      yield Buffer.from('a');
      await soon(() => expect(login.commands()).toBe(1));
      throw mine;
    }
    await expect(run('cat; sleep 600', { input: input() })).rejects.toBe(mine);
    await expect(run('sleep 600', { read: () => Promise.reject(mine) })).rejects.toBe(mine);
    await expect(run('touch ran', { signal: AbortSignal.abort(mine) })).rejects.toBe(mine);

    const stop = new AbortController();
    async function read(output) {
      for await (const chunk of output) if (chunk.length > 0) stop.abort(mine);
    }
    await expect(run('yes; touch hung-up', { read, signal: stop.signal })).rejects.toBe(mine);
    await soon(() => expect(existsSync(join(login.home, 'hung-up'))).toBe(true));
    expect((await run('ls')).stdout).toBe('hung-up\n');
    expect(login.connections()).toBe(1);
  });

  it('runs commands side by side on one connection', async () => {
    const { run, login } = await connected();
    const meet = (n) =>
      run(`touch ${n}; until [ $(ls | wc -l) = 6 ]; do sleep .01; done; echo ${n}`);
    const results = await Promise.all([1, 2, 3, 4, 5, 6].map(meet));
    expect(results.map(({ stdout }) => stdout).join('')).toBe('1\n2\n3\n4\n5\n6\n');
    expect(login.connections()).toBe(1);
  });

  it.each([1, 2])('waits its turn under MaxSessions %i, and loses no input', async (most) => {
    const { run, login } = await connected({ config: [`MaxSessions ${most}`] });
    const sizes = [0, 1, 2, 3, 4, 10];
    const results = await Promise.all(sizes.map((n) => run('sha1sum', { input: numbered(n) })));
    const expected = sizes.map((n) => {
      const hash = createHash('sha1');
      for (const chunk of numbered(n)) hash.update(chunk);
      return { status: 0, stdout: `${hash.digest('hex')}  -\n`, stderr: '' };
    });
    expect(results).toEqual(expected);
    expect([login.connections(), login.commands()]).toEqual([1, 6]);
  });

  it('connects anew when a command that was hung up on keeps the only channel', async () => {
    const { run, login } = await connected({ config: ['MaxSessions 1'] });
    const stop = new AbortController();
    const stuck = run('sleep 600', { signal: stop.signal });
    await soon(() => expect(login.commands()).toBe(1));
    stop.abort(new Error('enough'));
    await expect(stuck).rejects.toThrow('enough');
    expect((await run('echo next')).stdout).toBe('next\n');
  });

  it('gives up on a server that allows no command at all', async () => {
    const { run } = await connected({ config: ['MaxSessions 0'] });
    expect((await refusalOf(run('true'))).remedy).toContain('MaxSessions');
  });
});
