import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as http from 'node:http';
import * as net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { connectTo, startProxy } from '../../../../test/support/egress-proxy.ts';
import { listen } from '../../../../test/support/site.ts';

it('relays a request and its reply, without the headers meant for the proxy', async () => {
  let seen;
  const origin = await listen(
    http.createServer((request, response) => {
      seen = request;
      request.pipe(response.writeHead(201, { 'x-origin': 'yes' }));
    }),
  );
  const proxy = await startProxy(['data.example']);
  const body = randomBytes(3 << 20);
  const reply = await proxy.request(`http://data.example:${origin.port}/a%20b?c=d`, {
    method: 'POST',
    body,
    headers: { 'proxy-authorization': 'secret', connection: 'x-hop', 'x-hop': '1', 'x-kept': '1' },
  });

  expect(reply).toMatchObject({ status: 201, headers: { 'x-origin': 'yes' } });
  expect(reply.body.equals(body)).toBe(true);
  expect([seen.url, seen.headers.host]).toEqual(['/a%20b?c=d', `data.example:${origin.port}`]);
  expect(Object.keys(seen.headers).filter((name) => /^(x|proxy)-/.test(name))).toEqual(['x-kept']);
});

it('tunnels both ways, with bytes sent early and a reply after the client has finished', async () => {
  const origin = await listen(
    net.createServer({ allowHalfOpen: true }, (socket) => {
      let heard = '';
      socket.on('data', (chunk) => (heard += chunk)).on('end', () => socket.end(`heard ${heard}`));
    }),
  );
  const proxy = await startProxy(['data.example']);
  const client = proxy.open().end(`${connectTo(`data.example:${origin.port}`)}early`);
  expect(await text(client)).toBe('HTTP/1.1 200 Connection established\r\n\r\nheard early');
});

it.each(['data.example', 'localhost', '127.0.0.1', '2130706433', '[::ffff:127.0.0.1]'])(
  'refuses %s, which is this machine, before it connects',
  async (host) => {
    const origin = await listen(http.createServer((_, response) => response.end()));
    const proxy = await startProxy(['other.example', 'data.example:1']);
    const reply = await proxy.request(`http://${host}:${origin.port}/`);
    expect([reply.status, String(reply.body)]).toEqual([
      403,
      expect.stringContaining('allow_hosts'),
    ]);
    const tunnel = await text(proxy.open().end(connectTo(`${host}:${origin.port}`)));
    expect(tunnel).toMatch(/^HTTP\/1.1 403 .*allow_hosts/s);
    expect(origin.connections).toEqual([]);
  },
);

it('resolves a name once, and connects only to an address that passed', async () => {
  const origin = await listen(http.createServer((_, response) => response.end('reached')));
  let lookups = 0;
  const resolve = async () => {
    lookups += 1;
    return ['127.0.0.1', '127.0.0.2'].map((address) => ({ address, family: 4 }));
  };
  const url = `http://data.example:${origin.port}/`;
  expect((await (await startProxy(['127.0.0.2'], { resolve })).request(url)).status).toBe(502);
  expect([lookups, origin.connections.length]).toEqual([1, 0]);
  expect(String((await (await startProxy(['127.0.0.1'], { resolve })).request(url)).body)).toBe(
    'reached',
  );
});

it('hands a redirect back instead of following it', async () => {
  const unlisted = await listen(http.createServer((_, response) => response.end()));
  const location = `http://127.0.0.1:${unlisted.port}/`;
  const origin = await listen(
    http.createServer((_, response) => response.writeHead(302, { location }).end()),
  );
  const proxy = await startProxy([`data.example:${origin.port}`]);
  const reply = await proxy.request(`http://data.example:${origin.port}/`);
  expect(reply).toMatchObject({ status: 302, headers: { location } });
  expect(unlisted.connections).toEqual([]);
});

it('answers 400 to what is not a proxy request, and 502 with the reason for an unknown name', async () => {
  const proxy = await startProxy([], { resolve: () => Promise.reject(new Error('No such name.')) });
  expect((await proxy.request('/index.html')).status).toBe(400);
  expect((await proxy.request('ftp://data.example/')).status).toBe(400);
  expect(await text(proxy.open().end(connectTo('data.example')))).toMatch(/^HTTP\/1.1 400 /);
  const reply = await proxy.request('http://data.example/');
  expect([reply.status, String(reply.body)]).toEqual([502, "replab's proxy: No such name.\n"]);
});

it('does not pass off a download that was cut short as whole', async () => {
  const origin = await listen(
    http.createServer((_, response) => response.write('half', () => response.destroy())),
  );
  const proxy = await startProxy(['data.example']);
  await expect(proxy.request(`http://data.example:${origin.port}/`)).rejects.toMatchObject({
    code: 'ECONNRESET',
  });
});

it('hangs up on the server when the client goes', async () => {
  const origin = await listen(http.createServer((_, response) => response.write('endless')));
  const client = (await startProxy(['data.example'])).open();
  client.write(`GET http://data.example:${origin.port}/ HTTP/1.1\r\nhost: data.example\r\n\r\n`);
  await once(client, 'data');
  client.destroy();
  await expect
    .poll(() => origin.connections.map(({ closed }) => closed), { timeout: 10_000 })
    .toEqual([true]);
});

it('counts each host and port asked for, whether allowed or refused', async () => {
  const { port } = await listen(http.createServer((_, response) => response.end()));
  const proxy = await startProxy(['data.example']);
  await proxy.request(`http://Data.Example.:${port}/`);
  await text(proxy.open().end(connectTo(`data.example:${port}`)));
  await proxy.request(`http://odd$name.example:${port}/`);
  expect(proxy.contacts()).toEqual([
    { host: 'data.example', port, allowed: true, connections: 2 },
    { host: 'odd?name.example', port, allowed: false, connections: 1 },
  ]);
});
