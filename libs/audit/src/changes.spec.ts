import { expect, it } from 'vitest';
import { changesSince } from './changes.ts';

const run = (packages, datasets = {}, message = undefined) => ({
  environment: {
    image: null,
    installed: Object.entries(packages).map(([name, version]) => ({ name, version })),
  },
  datasets: Object.entries(datasets).map(([name, sha256]) => ({ name, sha256 })),
  stages: { resolve: { status: message ? 'failed' : 'ok' } },
  problem: message && { message },
});
const told = (before, now) =>
  changesSince(before, now).map(({ name, from, to }) => `${name} ${from} ${to}`);

it('names what was upgraded, added, dropped or altered', () => {
  const [before, now] = [
    run({ a: '1', b: '1', c: '1' }, { d: 'x' }),
    run({ a: '2', c: '1', e: '1' }, { d: 'y' }),
  ];
  expect(told(before, now)).toEqual(['a 1 2', 'b 1 null', 'e null 1', 'd x y']);
});

it('of a run that could not resolve, names only what it could not get', () => {
  const before = run({ numpy: '1', pandas: '2' }, { train: 'x', test: 'y' });
  expect(told(before, run({}, {}, 'The index has no NumPy==1.'))).toEqual(['numpy 1 null']);
  expect(told(before, run({}, {}, 'The dataset "train" has another digest.'))).toEqual([
    'train x null',
  ]);
});
