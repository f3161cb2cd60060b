import { describe, expect, it } from 'vitest';
import {
  isListed,
  mayConnect,
  mayHandOver,
  parseAllowedHost,
  parseExceptions,
} from './address-rule.ts';

// The rule is a pure function: nothing here opens a connection.
const may = (address, { host = 'data.example', port = 443, listed = [], own = [] } = {}) =>
  mayConnect({ host, port, address }, listed.map(parseAllowedHost), own);

describe('with nothing listed', () => {
  it.each([
    '93.184.215.14',
    '172.32.0.1',
    '2606:4700::1',
    '::ffff:93.184.215.14',
    '64:ff9b::5db8:d70e',
  ])('the public address %s is allowed', (address) => expect(may(address)).toBe(true));

  it.each([
    ...['127.0.0.1', '127.9.9.9', '0.0.0.0', '::1', '::'],
    ...['10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1', '100.64.0.1', 'fd00::1'],
    ...['169.254.1.1', 'fe80::1', 'fe80::1%eth0', 'fec0::1'],
    ...['224.0.0.1', '255.255.255.255', '240.0.0.1', 'ff02::1'],
    ...['::ffff:127.0.0.1', '::ffff:a00:1', '64:ff9b::a00:1', '2002:a00:1::1', '::7f00:1'],
    ...['2130706433', '0x7f.1', '0177.0.0.1', 'not an address', ''],
  ])('%j is refused', (address) => expect(may(address)).toBe(false));

  it("the machine's own public address is refused, however it is written", () => {
    const own = ['93.184.215.14', '2606:4700::1'];
    const asked = ['93.184.215.14', '::ffff:93.184.215.14', '2606:4700:0::0001', '93.184.215.15'];
    expect(asked.map((address) => may(address, { own }))).toEqual([false, false, false, true]);
  });
});

describe('allow_hosts', () => {
  it.each([
    ['data.example', {}, true],
    [' Data.Example. ', { host: 'DATA.example.' }, true],
    ['data.example', { host: 'more.data.example' }, false],
    ['data.example:443', {}, true],
    ['data.example:80', {}, false],
    ['data.example:80', { port: 80 }, true],
    ['*.example', {}, true],
    ['*.example', { host: 'example' }, false],
    ['*.data.example', { host: 'notdata.example' }, false],
    ['données.example', { host: 'xn--donnes-eva.example' }, true],
    ['10.1.2.3', {}, true],
    ['10.1.2.4', {}, false],
    ['10.1.2.3:22', {}, false],
    ['10.1.0.0/16', {}, true],
    ['10.2.0.0/16', {}, false],
    ['fd00::/8', {}, false],
  ])('%j and a private address with %j gives %s', (entry, asked, allowed) => {
    expect(may('10.1.2.3', { ...asked, listed: [entry] })).toBe(allowed);
  });

  it.each(['fd00::1', '[fd00::1]', '[fd00::1]:443', 'fd00::/8'])(
    '%s lists an IPv6 address',
    (entry) => {
      expect(may('fd00::1', { listed: [entry] })).toBe(true);
    },
  );

  it.each(['', '*', 'https://data.example', 'a b', 'host:99999', 'me@host', '10.0.0.0/33'])(
    '%j is refused with examples',
    (entry) => {
      expect(() => parseAllowedHost(entry)).toThrow(
        expect.objectContaining({
          code: 'bad-settings',
          remedy: expect.stringContaining('10.1.0.0/16'),
        }),
      );
    },
  );
});

describe("behind the site's proxy", () => {
  const handsOver = (host, addresses = [], listed = []) =>
    mayHandOver({ host, port: 443, addresses }, listed.map(parseAllowedHost), []);

  it('a name passes only if all its addresses do', () => {
    expect(handsOver('data.example', ['93.184.215.14', '2606:4700::1'])).toBe(true);
    expect(handsOver('data.example', ['93.184.215.14', '10.1.2.3'])).toBe(false);
    expect(handsOver('data.example', ['93.184.215.14', '10.1.2.3'], ['10.1.0.0/16'])).toBe(true);
  });

  it.each(['data.example', 'A.Data.Example.', 'local.example', 'data.xn--p1ai'])(
    '%s passes when it cannot be resolved here',
    (host) => expect(handsOver(host)).toBe(true),
  );

  it.each([
    ...['wiki', 'wiki.', 'localhost', 'a.localhost', 'LOCALHOST.localdomain', 'localhost.example'],
    ...[
      'printer.local',
      'db.internal.',
      'nas.home.arpa',
      'git.corp',
      '10.1',
      '0x7f.1',
      'a;b.example',
    ],
  ])('%s does not', (host) => expect(handsOver(host)).toBe(false));

  it('such a name passes once it is listed', () => {
    expect(handsOver('wiki', [], ['wiki:443'])).toBe(true);
    expect(handsOver('wiki', [], ['wiki:80'])).toBe(false);
  });
});

it.each([
  ['campus.example', 'campus.example', true],
  ['campus.example', 'a.campus.example', true],
  ['.Campus.Example', 'a.campus.example', true],
  ['*.campus.example', 'a.campus.example', true],
  ['https://campus.example/', 'campus.example', true],
  ['campus.example', 'offcampus.example', false],
  ['campus.example:80', 'campus.example', false],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['<local>', 'wiki', false],
])('NO_PROXY=%s and %s gives %s', (entry, host, excepted) => {
  expect(isListed({ host, port: 443, address: host }, parseExceptions([entry]))).toBe(excepted);
});
