import { once } from 'node:events';
import * as http from 'node:http';
import * as net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { connectTo, resolvingTo, startProxy } from '../../../../test/support/egress-proxy.ts';
import { basic, listen, makeAuthority, startSiteProxy } from '../../../../test/support/site.ts';

const LOGIN = 'me:pass@word';
const unresolved = () => Promise.reject(new Error('No such name.'));

async function startSite({ tls = undefined, login = 'me:pass%40word', ...rest } = {}) {
  const origin = await listen(http.createServer((_, response) => response.end('reached')));
  const site = await startSiteProxy({ ports: [origin.port], login: LOGIN, tls });
  const address = `${tls ? 'https://' : ''}${login}@127.0.0.1:${site.port}`;
  const env = { HTTP_PROXY: address, ...rest.env };
  const proxy = await startProxy(rest.listed ?? [], { resolve: unresolved, ...rest, env });
  const bothWays = async (host, port = origin.port) => {
    const plain = await proxy.request(`http://${host}:${port}/a`);
    const client = proxy.open();
    client.write(`${connectTo(`${host}:${port}`)}GET /a HTTP/1.0\r\n\r\n`);
    return [`${plain.status} ${plain.body}`, await text(client)];
  };
  return { origin, site, bothWays, proxy };
}

const both = (pattern) => [expect.stringMatching(pattern), expect.stringMatching(pattern)];

it("requests and tunnels go through the site's proxy by name, with its password", async () => {
  const { origin, site, bothWays } = await startSite();
  expect(await bothWays('data.example')).toEqual(both(/200 .*reached$/s));
  expect(site.asked).toEqual([
    `GET http://data.example:${origin.port}/a`,
    `CONNECT data.example:${origin.port}`,
  ]);
});

it("an https:// proxy works with the site's CA, and without it the remedy is named", async () => {
  const { tls, caFile } = makeAuthority();
  const trusting = await startSite({ tls, env: { SSL_CERT_FILE: caFile } });
  expect(await trusting.bothWays('data.example')).toEqual(both(/200 .*reached$/s));
  const wary = await startSite({ tls });
  expect(await wary.bothWays('data.example')).toEqual(both(/502 .*ca_bundle/s));
  expect(wary.site.asked).toEqual([]);
});

it('what a server says first reaches the client, even in one packet with the answer', async () => {
  const site = await listen(
    net.createServer((socket) =>
      socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\n\r\nhello')),
    ),
  );
  const proxy = await startProxy(['data.example'], {
    env: { ALL_PROXY: `127.0.0.1:${site.port}` },
  });
  const client = proxy.open();
  client.write(connectTo('data.example:22'));
  expect(await text(client)).toBe('HTTP/1.1 200 Connection established\r\n\r\nhello');
});

it.each([
  ['127.0.0.1', resolvingTo('127.0.0.1')],
  ['localhost', resolvingTo('127.0.0.1')],
  ['data.example', resolvingTo('127.0.0.1')],
  ['wiki', unresolved],
  ['wiki.internal', unresolved],
])("%s is refused before the site's proxy hears of it", async (host, resolve) => {
  const { origin, site, bothWays } = await startSite({ resolve });
  expect(await bothWays(host)).toEqual(both(/403 .*allow_hosts/s));
  expect([site.connections, origin.connections]).toEqual([[], []]);
});

it('NO_PROXY makes the way to a host direct, and allows nothing', async () => {
  const { site, bothWays } = await startSite({
    listed: ['a.campus.example'],
    env: { no_proxy: 'other.example, .campus.example' },
    resolve: resolvingTo('127.0.0.1'),
  });
  expect(await bothWays('a.campus.example')).toEqual(both(/200 .*reached$/s));
  expect(await bothWays('b.campus.example')).toEqual(both(/403 .*allow_hosts/s));
  expect(site.connections).toEqual([]);
});

it('a resolver that never answers is waited for only once', async () => {
  let lookups = 0;
  const { bothWays } = await startSite({ resolve: () => new Promise(() => (lookups += 1)) });
  expect(await bothWays('data.example')).toEqual(both(/200 .*reached$/s));
  expect(lookups).toBe(1);
});

it('a wrong password is explained, and not repeated', async () => {
  const { bothWays } = await startSite({ login: 'me:mistyped' });
  const replies = await bothWays('data.example');
  expect(replies).toEqual(both(/502 .*did not accept the lab's user and password.*replab.toml/s));
  expect(replies.join()).not.toMatch(/mistyped|Basic/);
});

it("a refusal by the site's proxy is passed on without its page, which quotes the password", async () => {
  const { site, bothWays } = await startSite();
  const replies = await bothWays('data.example', site.port);
  expect(replies).toEqual(both(/answered (with )?403/));
  expect(replies.join()).not.toContain(basic(LOGIN));
});

it('TRACE, which would echo the password, is not relayed', async () => {
  const { origin, site, proxy } = await startSite();
  const reply = await proxy.request(`http://data.example:${origin.port}/`, { method: 'TRACE' });
  expect([reply.status, site.asked]).toEqual([405, []]);
});

it("a site's proxy that is down is named", async () => {
  const { site, bothWays } = await startSite();
  await once(site.server.close(), 'close');
  expect(await bothWays('data.example')).toEqual(
    both(`502 .*proxy http://127.0.0.1:${site.port} cannot be reached \\(ECONNREFUSED\\)`),
  );
});
