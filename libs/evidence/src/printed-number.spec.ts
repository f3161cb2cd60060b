import { expect, it } from 'vitest';
import { readPrinted } from './printed-number.ts';

it.each([
  [-0.0456, 0.0001, ['-0.0456', '\u22120.0456', '\u20100.0456', '\u20110.0456', '–0.0456']],
  [-0.0456, 0.0001, ['− 0.0456', '$-0.0456$', '-.0456', '−0·0456', '\u200B-0.0456\u00A0']],
  [71.9, 0.1, ['71.9%', '71.9 %', '71.9\\%', '+71.9', '７１.９％']],
  [246_775, 1, ['246,775', '246 775', '246\u2009775', '246{,}775', '246\\,775', "246'775"]],
  [1234567.8, 0.1, ['1,234,567.8']],
  [1.5, 0.001, ['1.500']],
  [0.0012, 0.0001, ['1.2e-3', '1.2E−03', '1.2 × 10⁻³', '1.2x10^-3', '1.2 × 10−3', '1.2·10^-3']],
  [0.0012, 0.0001, ['$1.2 \\times 10^{-3}$']],
  [1000, 1000, ['10³', '10^3']],
  [0, 0.01, ['0.00']],
])('%d, printed to the nearest %d, is read from %j', (value, step, spellings) => {
  for (const printed of spellings) {
    const number = readPrinted(printed);
    expect([number?.value.toNumber(), number?.step.toNumber()], printed).toEqual([value, step]);
  }
});

it.each([
  ...['', '-', '.', '%', 'NaN', 'Infinity', '1e999', '0x10', '5 ms', '1/2', '½', '10-20', '1.2.3'],
  ...['0,456', '71,9', '1,23,456', '1.234,5', '1.2 × 103', '1.559²', '2₁', '< 0.05', '1 ± 2'],
  '9'.repeat(65),
])('%j is no number, or could be read in two ways', (printed) => {
  expect(readPrinted(printed)).toBeUndefined();
});
