import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../../../../test/support/folders.ts';
import { refusalOf } from '../../../../../test/support/refusals.ts';
import { basic, makeAuthority, sandboxSettings } from '../../../../../test/support/site.ts';
import { withCredentials } from './endpoint.ts';
import { describeSite, readSite } from './site.ts';

// Nothing here opens a connection.
const read = (env, lines = '') => readSite(sandboxSettings(lines), env);

describe('the proxy', () => {
  it.each([
    ['proxy.example:3128', 'http://proxy.example:3128', undefined],
    [' "HTTP://Proxy.Example:3128/" ', 'http://proxy.example:3128', undefined],
    ['https://[fd00::1]:8443', 'https://[fd00::1]:8443', undefined],
    ['me:p%40ss%20w@proxy.example', 'http://proxy.example', 'me:p@ss w'],
    ['http://LAB\\me:p@s/s#1:é%@proxy.example:81', 'http://proxy.example:81', 'LAB\\me:p@s/s#1:é%'],
    ['http://token@proxy.example', 'http://proxy.example', 'token:'],
  ])('%j is %s with the login %j', async (typed, url, login) => {
    const { https } = (await read({ HTTPS_PROXY: typed })).proxies;
    expect(https).toEqual({ url, source: 'HTTPS_PROXY', authorization: login && basic(login) });
    const again = (await read({ HTTPS_PROXY: withCredentials(https) })).proxies;
    expect(again.https).toEqual(https);
  });

  it.each([
    [{ https_proxy: 'a', HTTPS_PROXY: 'b', HTTP_PROXY: 'c' }, '', ['http://c', 'http://a']],
    [{ https_proxy: '', ALL_PROXY: 'a' }, '', ['http://a', 'http://a']],
    [{ http_proxy: 'a' }, '', ['http://a', 'http://a']],
    [{ HTTPS_PROXY: 'a', ALL_PROXY: 'socks5://b' }, '', [undefined, 'http://a']],
    [{ HTTP_PROXY: 'a', ALL_PROXY: 'socks5://b' }, '', ['http://a', 'http://a']],
    [{ HTTPS_PROXY: 'a' }, 'proxy = "b"', ['http://b', 'http://b']],
    [{ ALL_PROXY: 'socks5://a' }, 'proxy = "None"', [undefined, undefined]],
  ])('%j with %j gives %j for http and https', async (env, lines, urls) => {
    const { http, https } = (await read(env, lines)).proxies;
    expect([http?.url, https?.url]).toEqual(urls);
  });

  it.each([
    ['socks5h://me:secret@proxy.example', 'SOCKS'],
    ['ftp://me:secret@proxy.example', 'not an http'],
    ['me:secret@proxy.example:99999', 'not an http'],
    ['http://me:secret', 'not an http'],
    ['http://me:secret@proxy.example/proxy.pac', 'PAC'],
  ])('%s is passed over, and not repeated', async (typed, words) => {
    const [{ message }] = (await read({ all_proxy: typed })).ignored;
    expect(message).toMatch(new RegExp(`^all_proxy .*${words}`));
    expect(message).not.toContain('secret');
  });
});

describe('mirrors', () => {
  const HOME_FILES = {
    '.config/pip/pip.conf':
      '\uFEFF# ours\r\n[global]\r\nindex-url = https://file.example/simple/\r\nno-color = true\r\n',
    '.npmrc': 'registry=https://file.example/npm/\n//file.example/npm/:_authToken=${TOKEN}\n',
    '.condarc': 'channels:\n  - conda-forge\nchannel_alias: "https://file.example/conda" # ours\n',
  };

  it("are read from pip's, npm's and conda's own files", async () => {
    const { mirrors } = await read({ HOME: folderWith(HOME_FILES), TOKEN: 'secret' });
    expect(mirrors).toMatchObject({
      pypi: { url: 'https://file.example/simple' },
      npm: { url: 'https://file.example/npm', authorization: 'Bearer secret' },
      conda: { url: 'https://file.example/conda' },
    });
  });

  it('a setting wins over a variable, and a variable over a file', async () => {
    const env = {
      HOME: folderWith(HOME_FILES),
      UV_DEFAULT_INDEX: 'ours=https://variable.example/feed@Local/simple',
      HF_ENDPOINT: 'https://variable.example',
    };
    const lines = '[sandbox.mirrors]\nhuggingface = "setting.example/"\nnpm = "none"\nconda = ""';
    expect((await read(env, lines)).mirrors).toEqual({
      pypi: { url: 'https://variable.example/feed@Local/simple', source: 'UV_DEFAULT_INDEX' },
      huggingface: { url: 'https://setting.example', source: 'sandbox.mirrors.huggingface' },
    });
  });

  it("a folder, a malformed file and the user's login to npm's own registry give no mirror", async () => {
    const HOME = folderWith({
      '.condarc': 'channel_alias: [',
      '.npmrc': 'registry=https://registry.npmjs.org/\n//registry.npmjs.org/:_authToken=secret',
    });
    const env = { HOME, PIP_INDEX_URL: 'file:///srv/wheels', PIP_CONFIG_FILE: '/dev/null' };
    expect((await read(env)).mirrors).toEqual({});
  });

  it.each(['https://mirror.example/t/secret-0123456789ab', 'https://mirror.example/?token=secret'])(
    '%s is passed over, since its token cannot be kept from agents',
    async (typed) => {
      const [{ message, remedy }] = (await read({ CONDA_CHANNEL_ALIAS: typed })).ignored;
      expect(message + remedy).toMatch(/^CONDA_CHANNEL_ALIAS .*set conda to/);
      expect(message).not.toContain('secret');
    },
  );
});

describe('the CA bundle', () => {
  it("has the public roots and the site's certificates however they were saved, and no key", async () => {
    const { ca, tls } = makeAuthority();
    const HOME = folderWith({
      'clean.pem': ca,
      'with key.pem': `${tls.key}Issuer: ours\n${ca}${ca}`,
      'windows.pem': Buffer.from(`\uFEFF${ca.replaceAll('\n', '\r\n')}`, 'utf16le'),
      'binary.cer': new X509Certificate(ca).raw,
    });
    const expected = `${[...new Set(rootCertificates)].join('\n')}\n${ca}`;
    for (const name of ['clean.pem', 'with key.pem', 'windows.pem', 'binary.cer']) {
      const { certificates } = await read({ HOME }, `ca_bundle = "~/${name}"`);
      expect(certificates).toEqual({ pem: expected, files: [join(HOME, name)] });
    }
  });

  it('by default joins every file that a variable names', async () => {
    const [one, two] = [makeAuthority(), makeAuthority()];
    const env = { REQUESTS_CA_BUNDLE: one.caFile, NODE_EXTRA_CA_CERTS: two.caFile };
    const { pem } = (await read(env)).certificates;
    expect([pem.includes(one.ca), pem.includes(two.ca)]).toEqual([true, true]);
  });

  it.each([
    ['~/missing.pem', 'does not exist'],
    ['~/', 'is not a file'],
    ['empty.pem', 'does not start with /'],
    ['~/empty.pem', 'holds no certificate'],
    ['~/cut.pem', 'holds a damaged certificate'],
    ['~/huge.pem', 'is larger than 8 MiB'],
  ])('%s is refused: it %s', async (path, words) => {
    const HOME = folderWith({
      'empty.pem': '',
      'cut.pem': rootCertificates[0].slice(0, 300),
      'huge.pem': Buffer.alloc(9 << 20),
    });
    expect((await refusalOf(read({ HOME }, `ca_bundle = "${path}"`))).message).toContain(words);
  });
});

it('the description says what was found and where, with no credentials', async () => {
  const env = { ALL_PROXY: 'me:secret@proxy.example:81', CRAN: 'https://me:secret@r.example' };
  const lines = describeSite(await read(env)).map(({ name, found }) => `${name}: ${found}`);
  expect(lines).toContain('proxy: http://proxy.example:81 (with credentials, from ALL_PROXY)');
  expect(lines).toContain('cran mirror: https://r.example (with credentials, from CRAN)');
  expect(lines.join()).not.toContain('secret');
});
