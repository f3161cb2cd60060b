import { expect, it } from 'vitest';
import { parseSettings } from '../settings.ts';
import { encodeText } from '../text.ts';

const parse = (line) => parseSettings(encodeText(`[sandbox]\n${line}`)).sandbox;
const GIB = 1024 ** 3;

it('limits only processes by default, and leaves memory to the machine', () => {
  expect(parse('')).toMatchObject({ cpus: null, processes: 4096, gpus: 0 });
  expect(parse('').memory).toBeUndefined();
});

it.each([
  ['memory', '"8 GiB"', 8 * GIB],
  ['memory', '"8G"', 8 * GIB],
  ['memory', '" 8\u00a0gb "', 8 * GIB],
  ['memory', '"1.5Gi"', 1.5 * GIB],
  ['memory', '"512 MB"', GIB / 2],
  ['memory', '"None"', null],
  ['cpus', '0.5', 0.5],
  ['cpus', '"4"', 4],
  ['processes', '"10,000"', 10_000],
  ['processes', '"unlimited"', null],
  ['gpus', '2', 2],
  ['gpus', '"2"', 2],
  ['gpus', '"ALL"', 'all'],
  ['gpus', '"none"', 0],
  ['gpus', '[2, "0", 2]', [2, 0]],
  ['gpus', '"0, 1"', [0, 1]],
])('reads %s = %s', (key, typed, value) => {
  expect(parse(`${key} = ${typed}`)[key]).toEqual(value);
});

it.each([
  ['memory', '8', 'with its unit'],
  ['memory', '"8 MB"', 'at least 64 MiB'],
  ['memory', '"lots"', '"8 GiB"'],
  ['memory', '"99999999 TB"', '"8 GiB"'],
  ['cpus', '0', 'at least 0.1'],
  ['cpus', '-1', 'at least 0.1'],
  ['processes', '1', 'from 32'],
  ['processes', '100.5', 'whole number'],
  ['gpus', 'true', '"all"'],
  ['gpus', '-1', '"all"'],
  ['gpus', '[0, "first"]', '[0, 2]'],
])('refuses %s = %s, and says what it takes', (key, typed, hint) => {
  expect(() => parse(`${key} = ${typed}`)).toThrow(`sandbox.${key}: expected`);
  expect(() => parse(`${key} = ${typed}`)).toThrow(hint);
});
