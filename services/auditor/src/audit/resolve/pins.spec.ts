import { expect, it } from 'vitest';
import { condaRange, runtimeMeets } from './pins.ts';

it.each([
  ['python', '3.11', '3.11.2', '3.1.1', '=3.11.*'],
  ['python', '3.1', '3.1.4', '3.11.2', '=3.1.*'],
  ['python', '3.11.7', '3.11.7', '3.11.2', '==3.11.7'],
  ['python', '>= 3.9, < 3.12', '3.10.0', '3.12.0', '>=3.9,<3.12'],
  ['r', '4.2.*', '4.2.2', '4.3.0', '=4.2.*'],
  ['node', '22', '22.3.0', '20.1.0', '>=22.0.0,<23.0.0'],
  ['node', '18.1.0 || ^20.5', '20.9.0', '18.2.0', '==18.1.0|>=20.5.0,<21.0.0'],
])('%s pinned to %s takes %s and not %s', (name, pin, good, bad, inConda) => {
  expect([good, bad].map((version) => runtimeMeets(name, version, pin))).toEqual([true, false]);
  expect(condaRange(name, pin)).toBe(inConda);
});
