import { once } from 'node:events';
import { createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { refusalOf } from '../../../../test/support/refusals.ts';
import {
  clientOf,
  IMPATIENT,
  KINDS,
  soon,
  sshdForTest,
} from '../../../../test/support/ssh-client.ts';
import { sshdUnavailable } from '../../../../test/support/sshd.ts';

/** A port where something other than sshd takes the calls. */
async function portWhere(onCall) {
  const server = createServer((socket) => onCall(socket.on('error', () => undefined).resume()));
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

describe.skipIf(sshdUnavailable()).each(KINDS)('the connection of the %s ssh', (kind) => {
  it('is refused in the same words while the server is down, and made once it is up', async () => {
    const login = await sshdForTest();
    const { run } = clientOf(kind, login.settings);
    await login.stop();
    const { code, message } = await refusalOf(run('true'));
    expect(code).toBe('cluster-unreachable');
    expect(message).toContain(`:${login.settings.port} cannot be reached: it refuses`);
    expect((await refusalOf(run('true'))).message).toBe(message);
    await login.start();
    expect((await run('echo up')).stdout).toBe('up\n');
  });

  it('fails the reader too when it breaks, and is made again', async () => {
    const login = await sshdForTest();
    const { run } = clientOf(kind, login.settings);
    let seenByReader;
    async function read(output) {
      await soon(() => expect(login.commands()).toBe(1));
      await login.stop();
      await buffer(output).catch((error) => (seenByReader = error));
    }
    const refusal = await refusalOf(run('echo half; sleep 600', { read }));
    expect(refusal.code).toBe('cluster-unreachable');
    expect(refusal.message).toContain('broke');
    expect(seenByReader).toBe(refusal);
    await login.start();
    expect((await run('true')).status).toBe(0);
  });

  it('does not take a good status for success when it breaks before the last output', async () => {
    const login = await sshdForTest();
    const { run } = clientOf(kind, login.settings);
    async function read(output) {
      const shellIsGone = 'test -s pid && ! test -e /proc/$(cat pid)';
      await soon(async () => expect((await run(shellIsGone)).status).toBe(0));
      await login.stop();
      await buffer(output);
    }
    const refusal = await refusalOf(run('echo $$ >pid; head -c 100M /dev/zero & exit 0', { read }));
    expect(refusal.code).toBe('cluster-unreachable');
  });

  it('costs at most one command when it breaks while idle', async () => {
    const login = await sshdForTest();
    const { run } = clientOf(kind, login.settings);
    await run('true');
    await login.stop();
    await login.start();
    // The news of the break may still be on its way.
    await run('true').catch((error) => expect(error.message).toContain('broke'));
    expect((await run('true')).status).toBe(0);
    expect(login.connections()).toBe(2);
  });

  it('counts as broken when its keep-alives go unanswered', async () => {
    const login = await sshdForTest();
    const { run } = clientOf(kind, login.settings, {
      timing: { ...IMPATIENT, connectSeconds: 30 },
    });
    await run('true');
    login.freeze();
    expect((await refusalOf(run('true'))).message).toContain('broke');
  });

  it('is tried once for all who wait, and given up when the server says nothing', async () => {
    const { settings } = await sshdForTest();
    let calls = 0;
    const port = await portWhere(() => calls++);
    const { run } = clientOf(kind, { ...settings, port }, { timing: IMPATIENT });
    const refusals = await Promise.all([refusalOf(run('true')), refusalOf(run('true'))]);
    for (const { message } of refusals) expect(message).toContain('it does not answer');
    expect(calls).toBe(1);
  });

  it('is refused when the port is not for SSH', async () => {
    const { settings } = await sshdForTest();
    const port = await portWhere((socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'));
    const { message } = await refusalOf(clientOf(kind, { ...settings, port }).run('true'));
    expect(message).toContain('ended before the login');
  });

  it('can be closed while it is being made', async () => {
    const { settings } = await sshdForTest();
    let call;
    const port = await portWhere((socket) => (call = socket));
    const { run, close } = clientOf(kind, { ...settings, port });
    const refusal = refusalOf(run('true'));
    await soon(() => expect(call).toBeDefined());
    await close();
    expect((await refusal).code).toBe('cluster-unreachable');
    await soon(() => expect(call.destroyed).toBe(true));
  });

  it('ends with its commands when closed, and a later command makes another', async () => {
    const login = await sshdForTest();
    const { run, close } = clientOf(kind, login.settings);
    const refusal = refusalOf(run('sleep 600'));
    await soon(() => expect(login.commands()).toBe(1));
    await close();
    expect((await refusal).code).toBe('cluster-unreachable');
    await soon(() => expect(login.openConnections()).toBe(0));
    expect((await run('true')).status).toBe(0);
  });

  it('lasts through a change of its session keys', async () => {
    const login = await sshdForTest({ config: ['RekeyLimit 1M'] });
    const input = [Buffer.alloc(8_000_000, 'ab')];
    const { stdout } = await clientOf(kind, login.settings).run('cat', { input });
    expect(stdout === input[0].toString()).toBe(true);
  });
});
