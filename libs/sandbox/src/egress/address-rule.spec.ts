import { describe, expect, it } from 'vitest';
import { mayConnect, parseAllowedHost } from './address-rule.ts';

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
