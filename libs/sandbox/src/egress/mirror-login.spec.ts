import { createServer } from 'node:https';
import { expect, it } from 'vitest';
import { startProxy } from '../../../../test/support/egress-proxy.ts';
import { basic, listen, makeAuthority } from '../../../../test/support/site.ts';
import { loginFor } from './mirror-login.ts';

const MIRRORS = {
  pypi: { url: 'https://mirror.example/pypi/simple', authorization: 'for pypi' },
  npm: { url: 'https://mirror.example/pypi/npm', authorization: 'for npm' },
  cran: { url: 'https://mirror.example/cran' },
};

it.each([
  ['GET', 'https://mirror.example/pypi/simple/tiny/', 'for pypi'],
  ['HEAD', 'https://mirror.example:443/pypi/files/tiny.whl', 'for pypi'],
  ['GET', 'https://mirror.example/pypi/npm/@scope%2ftiny', 'for npm'],
  ['PUT', 'https://mirror.example/pypi/npm/tiny', undefined],
  ['GET', 'https://mirror.example/cran/PACKAGES', undefined],
  ['GET', 'https://mirror.example/pypi-private/', undefined],
  ['GET', 'https://mirror.example/pypi/../api', undefined],
  ['GET', 'https://mirror.example/pypi/..%2Fapi', undefined],
  ['GET', 'https://mirror.example/pypi/..;/api', undefined],
  ['GET', 'http://mirror.example/pypi/simple/', undefined],
  ['GET', 'https://mirror.example:8443/pypi/simple/', undefined],
])('%s %s gets the credentials %s', (method, url, expected) => {
  expect(loginFor(MIRRORS, method, new URL(url))).toBe(expected);
});

async function startMirror({ password = 'secret', trusted = true } = {}) {
  const { tls, caFile } = makeAuthority();
  const heard = [];
  const { port } = await listen(
    createServer(tls, ({ headers: { authorization } }, response) => {
      heard.push(authorization);
      const status = authorization === basic('me:secret') ? 200 : 401;
      response.writeHead(status, { 'set-cookie': 'session=1' }).end('the package');
    }),
  );
  const settings = `mirrors.npm = "https://me:${password}@mirror.example:${port}/npm"`;
  const proxy = await startProxy([], { settings, env: trusted ? { SSL_CERT_FILE: caFile } : {} });
  const get = (path, options) => proxy.requestSecurely('mirror.example', port, path, options);
  return { proxy, port, heard, get };
}

it("a private mirror needs no listing, and its session's cookie stays outside", async () => {
  const { headers, status, body } = await (await startMirror()).get('/npm/tiny');
  expect([status, String(body), headers['set-cookie']]).toEqual([200, 'the package', undefined]);
});

it("the mirror's other ports are not thereby allowed", async () => {
  const { proxy } = await startMirror();
  const other = await listen(createServer());
  expect((await proxy.request(`http://mirror.example:${other.port}/`)).status).toBe(403);
});

it("a request with credentials of its own keeps them, and one outside the mirror's path has none", async () => {
  const { get, heard } = await startMirror();
  await get('/npm/tiny', { headers: { authorization: 'Bearer own' } });
  await get('/api/token');
  expect(heard).toEqual(['Bearer own', undefined]);
});

it('a wrong password is explained', async () => {
  const { body } = await (await startMirror({ password: 'mistyped' })).get('/npm/tiny');
  expect(String(body)).toMatch(/did not accept the lab's credentials.*\[sandbox.mirrors\]/);
});

it('a mirror whose certificate is not trusted never gets the password', async () => {
  const { get, heard } = await startMirror({ trusted: false });
  const { status, body } = await get('/npm/tiny');
  expect([status, String(body), heard]).toEqual([502, expect.stringContaining('ca_bundle'), []]);
});
