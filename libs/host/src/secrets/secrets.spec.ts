import { execFileSync } from 'node:child_process';
import { MemoryBlobs } from '@replab/workspace/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fingerprintOf } from './fingerprints.ts';
import { Secrets } from './secrets.ts';

const VALUE = 'pA55/"wörd"+token';
const secrets = new Secrets(['TOKEN', 'UNSET'], { TOKEN: `${VALUE}\n`, OTHER: 'not-granted' });
const cutAt = (bytes, cuts) =>
  [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b)].map((from, index, all) =>
    bytes.subarray(from, all[index + 1]),
  );
const cuts = fc.array(fc.nat(), { maxLength: 12 });

it.each([
  ['as it is', VALUE],
  ['in JSON', JSON.stringify({ token: VALUE })],
  ['in JSON within JSON', JSON.stringify(JSON.stringify({ token: VALUE }))],
  ['in an address', `https://me:${encodeURIComponent(VALUE)}@host.example`],
  ...['a:', 'ab:', 'abc:'].map((user) => [
    `in base64 after ${user}`,
    Buffer.from(user + VALUE).toString('base64'),
  ]),
])('finds a secret %s', (_, text) => {
  expect(secrets.objectTo(text)).toMatchObject({ code: 'holds-secret' });
  expect(secrets.scrub(text)).toContain('[TOKEN]');
  expect(secrets.objectTo(secrets.scrub(text))).toBeUndefined();
});

it('finds a secret in UTF-16, and one line of a key that has several', () => {
  expect(secrets.objectTo(Buffer.from(`token = ${VALUE}`, 'utf16le'))).toBeDefined();
  const key = new Secrets(['KEY'], { KEY: 'first-line-of-it\nsecond-line-of-it' });
  expect(key.scrub('2: second-line-of-it')).toBe('2: [KEY]');
});

it('finds a long secret in the lines that base64 wraps it into', () => {
  const value = `github_pat_${'0123456789abcdefghijklmnopqrstuvwxyzABCDE'.repeat(2)}`;
  const printed = execFileSync('base64', { input: value, encoding: 'utf8' });
  expect(new Secrets(['PAT'], { PAT: value }).scrub(printed)).toBe('[PAT]\n[PAT]\n');
});

it('scrubs a stream however it is cut, and changes no other byte', () => {
  const property = fc.property(fc.uint8Array(), fc.uint8Array(), cuts, (before, after, places) => {
    const around = (middle) =>
      Buffer.concat([before, Buffer.from(middle), after, Buffer.from('pA5')]);
    const scrubber = secrets.scrubber();
    const pieces = cutAt(around(VALUE), places).map((piece) => scrubber.push(piece));
    expect(Buffer.concat([...pieces, scrubber.end()])).toEqual(around('[TOKEN]'));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

it('holds back nothing of a line that cannot be the start of a secret', () => {
  expect(secrets.scrubber().push(Buffer.from('Done.\n')).toString()).toBe('Done.\n');
});

it('passes no byte of a secret on to the store, however the file is cut', async () => {
  const property = fc.asyncProperty(cuts, async (places) => {
    let passed = '';
    const put = async (pieces) => {
      for await (const piece of pieces) passed += Buffer.from(piece).toString();
    };
    const file = ReadableStream.from(cutAt(Buffer.from(`${'.'.repeat(99)}${VALUE}...`), places));
    await expect(secrets.guard({ put }).put(file)).rejects.toMatchObject({ code: 'holds-secret' });
    expect(passed).toMatch(/^\.*$/);
  });
  await fc.assert(property, { seed: 3 });
});

it('stores a clean file whole', async () => {
  const blobs = secrets.guard(new MemoryBlobs());
  const bytes = Buffer.from(`${VALUE.slice(1)} not-granted `.repeat(20));
  const { digest } = await blobs.put(ReadableStream.from(cutAt(bytes, [3, 200, 201])));
  expect(Buffer.from(await blobs.get(digest))).toEqual(bytes);
});

it('knows a secret that it lacks by its fingerprint', () => {
  const elsewhere = new Secrets(['TOKEN'], {}, [fingerprintOf('TOKEN', VALUE)]);
  for (const text of [VALUE, `Use ${VALUE}`, `${VALUE}.`])
    expect(elsewhere.objectTo(text)).toBeDefined();
  expect(elsewhere.objectTo([...VALUE].reverse().join(''))).toBeUndefined();
});

it('grants nothing while a variable is missing', () => {
  expect(() => secrets.grant()).toThrow('UNSET');
  expect(new Secrets(['TOKEN'], { TOKEN: VALUE, OTHER: 'x' }).grant()).toEqual({ TOKEN: VALUE });
});
