import { expect, it } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { sandboxSettings } from '../../../../test/support/site.ts';
import { openEgress } from './egress.ts';

// Nothing here opens a connection.
async function passage(lines, labEnv, spec) {
  const egress = await openEgress(sandboxSettings(lines), labEnv);
  return egress.open({ network: 'proxy', env: {}, mounts: [], ...spec }, folderWith());
}

it("a direct network gets the site's proxy and mirrors themselves", async () => {
  const { env, services } = await passage(
    'network = "direct"',
    { HTTP_PROXY: 'proxy.example:3128', NO_PROXY: '.campus.example', CRAN: 'https://r.example' },
    { network: 'direct' },
  );
  expect(services).toEqual([]);
  expect(env).toMatchObject({
    https_proxy: 'http://proxy.example:3128',
    no_proxy: '127.0.0.1,localhost,.campus.example',
    REPLAB_CRAN: 'https://r.example',
  });
});

it('it does without those in the environment that have credentials, and refuses such a setting', async () => {
  const address = 'http://me:secret@site.example';
  const labEnv = { HTTPS_PROXY: address, PIP_INDEX_URL: address };
  const { env } = await passage('network = "direct"', labEnv, { network: 'direct' });
  expect(JSON.stringify(env)).not.toMatch(/site\.example|secret/);
  const refusal = await refusalOf(passage(`network = "direct"\nproxy = "${address}"`, {}, {}));
  expect(refusal.remedy).toContain('network = "proxy"');
});

it('a lab with no network is not stopped by its environment, and a bare run gets nothing', async () => {
  const labEnv = { ALL_PROXY: 'socks5://proxy.example', SSL_CERT_FILE: '/nowhere' };
  const { env, mounts } = await passage('network = "none"', labEnv, { network: 'none' });
  expect([env, mounts]).toEqual([{}, []]);
});

it('caches are in the scratch folder when there is one, and else at home', async () => {
  const cache = async (env) => (await passage('', {}, { env })).env.XDG_CACHE_HOME;
  expect(await cache({ REPLAB_SCRATCH: '/scratch' })).toBe('/scratch/.cache');
  expect(await cache({})).toBe('/home/agent/.cache');
});

it('pip is told to trust a mirror that has no TLS', async () => {
  const { env } = await passage('mirrors.pypi = "http://mirror.example:8081/simple"', {}, {});
  expect(env.PIP_TRUSTED_HOST).toBe('mirror.example:8081');
});

it("the proxy leaves its port to a mirror on the lab's loopback, which cannot have a low one", async () => {
  const { services } = await passage('mirrors.npm = "http://localhost:3128"', {}, {});
  expect(services.map(({ port }) => port)).toEqual([3129, 3128]);
  const refusal = await refusalOf(passage('mirrors.npm = "http://localhost/npm"', {}, {}));
  expect(refusal.message).toContain('port 80 of localhost');
});
