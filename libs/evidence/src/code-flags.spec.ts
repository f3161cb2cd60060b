import { expect, test } from 'vitest';
import { findFixedSeed, findLiteral } from './code-flags.ts';
import { isCode } from './code-lines.ts';

const find = (claim, source, path = 'code/fit.py') => findLiteral(claim, new Map([[path, source]]));

test.each([
  [{ expected: '-0.0456' }, 'beta = -0.0456'],
  [{ expected: '-0.0456' }, 'beta = -4.56e-2'],
  [{ expected: '1.559' }, 'print("#", 1.55912)'],
  [{ expected: '71.9%' }, 'accuracy = .719'],
  [{ expected: '71.9%', unit: 'fraction' }, 'accuracy = 71.9 / 100'],
  [{ expected: '0.719' }, 'accuracy = 71.9 / 100'],
  [{ expected: '246,775' }, 'n = 246_775'],
  [{ expected: '3.14' }, 'out.write("""{"value": 3.14}""")'],
])('%j is found in %s', (claim, source) => {
  expect(find(claim, `import json\r\n  ${source}\r\n`)).toEqual({
    path: 'code/fit.py',
    line: 2,
    text: source,
  });
});

test.each([
  [{ expected: '0.5' }, 'p = 0.5'],
  [{ expected: '100' }, 'n = 100'],
  [{ expected: '100.0%' }, 'n = 100.0 * 1'],
  [{ at_least: 0.95 }, 'p = 0.95'],
  [{ expected: true }, 'ok = true'],
  [{ expected: '1.559' }, 'x = 11.559 + 1.5601 + v1.559'],
  [{ expected: '32' }, 'x = np.float32(y)'],
  [{ expected: '0.91', tolerance: { abs: 0.05 } }, 'momentum = 0.9'],
  [{ expected: '1.559' }, "x = fit('a')  # the paper's 1.559"],
  [{ expected: '1.559' }, 'def fit():\n    """Should give\n    1.559."""'],
  [{ expected: '1.559' }, '/* 1.559\n 1.559 */ fit(); // 1.559', 'fit.mjs'],
])('%j is not found in %j', (claim, source, path) => {
  expect(find(claim, source, path)).toBeUndefined();
});

const seedIn = (source) => findFixedSeed(new Map([['code/a.py', source]]));

test.each([
  'random.seed(42)',
  'np.random.seed(0)',
  'split(X, random_state=7)',
  'set.seed(1L)',
  'rng = np.random.default_rng(3)',
  'torch.manual_seed(0)',
  'srand(7);',
  'SEED = 42',
  'RANDOM_SEED: int = 42',
  'const next = mulberry32(7);',
  'python train.py --seed 3',
  '{"seed": 5}',
])('%s fixes a seed', (source) => {
  expect(seedIn(source)).toEqual({ path: 'code/a.py', line: 1, text: source });
});

test.each([
  'random.seed(int(os.environ["REPLAB_SEED"]))',
  'seed = int(os.environ.get("REPLAB_SEED", 1))',
  'rng = default_rng(seed)',
  'x = np.random.random(10)',
  'x = rng.random(10)',
  'n_seeds = 5',
  'if seed == 3: pass',
  'seed = 1000 + run',
  '# random.seed(42)',
])('%s fixes none', (source) => {
  expect(seedIn(source)).toBeUndefined();
});

test('code is scripts and the settings beside them, not data, reports or packages', () => {
  const code = ['reproduce.sh', 'code/fit.R', 'code/config.json', 'data/make.py', 'Makefile'];
  const rest = ['data/x.json', 'reports/a.md', 'code/x.csv', 'requirements.txt', '.venv/lib/a.py'];
  expect([...code, ...rest].filter(isCode)).toEqual(code);
});
