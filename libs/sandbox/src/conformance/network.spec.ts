import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { inEveryRuntime, runIn } from '../../../../test/support/sandbox-bench.ts';

async function hostServer() {
  const server = createServer((request, response) => response.end(`host saw ${request.url}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const fetching = (url) => [
  'node',
  '-e',
  `fetch('${url}').then((reply) => reply.text(), (error) => error.cause.code).then(console.log)`,
];
const greeter = (port, text) => {
  const server = createServer((_, response) => response.end(text));
  return { port, accept: (connection) => server.emit('connection', connection) };
};

inEveryRuntime(({ run, open }) => {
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

    const listing = await open(`allow_hosts = ["127.0.0.1:${port}"]`);
    const allowed = await runIn(listing, ['node', '-e', script], { network: 'proxy' });
    expect(allowed.stdout).toBe('127.0.0.1,localhost\nhost saw /data');
  });
});
