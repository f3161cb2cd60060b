// What the Assistant says of each phase. Every result is read from results/.
import { readdirSync } from 'node:fs';
import { table } from './markdown.mjs';
import { MODEL_TITLES, readComparison, readDataCheck, readFits, show } from './results.mjs';

/** @typedef {{ summary: string, method: string, results: string[], deviations: string }} Report */

/** @returns {Report} */
export function dataReport() {
  const check = readDataCheck() ?? missing('data-check.json');
  return {
    summary: `${check.samplesInPaper} of ${check.samples} samples match Table 1 of the paper`,
    method:
      '`code/check-data.mjs` looks in `paper/paper.txt` for each row of `data/counts.csv` and of ' +
      '`data/published.json`, as an unbroken run of numbers. It writes `results/data-check.json`.',
    results: [
      table(
        ['Rows', 'In the file', 'Found in the paper'],
        [
          ['Counts', check.samples, check.samplesInPaper],
          ['Published estimates', check.estimateRows, check.estimateRowsInPaper],
        ],
      ),
      `The samples hold ${check.insects} insects. Of ${check.cells} cells, ${check.emptyCells} are ` +
        'empty, so the fits will have to cope with probabilities very near zero.',
    ],
    deviations: 'None.',
  };
}

/** @returns {Report} */
export function fitReport() {
  const fits = readFits() ?? missing('fit.json');
  const { logit, cloglog, proportional } = fits;
  const names = logit.parameters.map((_, i, all) =>
    i < all.length - 1 ? `Threshold ${i + 1}` : 'β, or b²',
  );
  return {
    summary:
      `β = ${show(logit.scale, 5)} (logit), β = ${show(cloglog.scale, 5)} (cloglog) and ` +
      `b² = ${show(proportional.scale, 4)}, from ${logit.starts} ` +
      (logit.starts === 1 ? 'start' : 'starts'),
    method:
      '`code/fit.mjs` maximises $\\sum_{i,j} n_{ij} \\log p_j(t_i)$ by Fisher scoring, where ' +
      '$n_{ij}$ counts stage $j$ in sample $i$ and $p_j = F_j - F_{j-1}$. Starting points come from ' +
      'the length of the season, not from published values. It writes `results/fit.json`.',
    results: [
      table(
        ['Estimate', ...MODEL_TITLES.map(([, title]) => title)],
        names.map((name, i) => [
          name,
          ...MODEL_TITLES.map(([model]) => show(fits[model].parameters[i])),
        ]),
      ),
      table(
        ['Model', 'Starts', 'Converged', 'Largest relative gap', 'Log-likelihood'],
        MODEL_TITLES.map(([model, title]) => [
          title,
          fits[model].starts,
          fits[model].converged,
          fits[model].largestRelativeGap.toExponential(1),
          show(fits[model].logLikelihood, 2),
        ]),
      ),
    ],
    deviations: [
      '- The paper fits the constant-variance models with a Poisson likelihood, and this code with ' +
        'a multinomial one. Given the sample totals the two differ by a constant, so the maximum is the same.',
      "- Fisher scoring replaces the paper's BFGS and L-BFGS-B. That changes the path, not the maximum.",
    ].join('\n'),
  };
}

/** @returns {Report} */
export function compareReport() {
  const { estimates, agreeAsPrinted, original } = readComparison() ?? missing('comparison.json');
  return {
    summary: `${agreeAsPrinted} of ${estimates} estimates agree with the 2021 paper as printed`,
    method:
      '`code/compare.mjs` rounds each estimate to the digits that the paper prints, then evaluates ' +
      'the 1986 estimates on our counts. It writes `results/comparison.json`. `code/figure.mjs` ' +
      'draws `results/stages.svg`.',
    results: [
      table(
        ['The 1986 fit against ours', 'Value'],
        [
          ['Our b² below theirs, in per cent', show(original.percentBelow, 1)],
          ['The same, in standard errors', show(original.standardErrorsAway, 2)],
          ['Log-likelihood lost with their estimates', show(original.logLikelihoodLost, 2)],
          ["Largest gap in a stage's share, in points", show(original.largestGapInPoints, 1)],
        ],
      ),
      '![Observed shares of each stage, and the proportional-variance model.](../results/stages.svg)',
    ],
    deviations: 'None.',
  };
}

/** @returns {Report} */
export function repairReport() {
  return {
    summary: 'Restored the code, and reproduce.sh runs to its end',
    method: 'Wrote `code/` and `reproduce.sh` afresh and ran the script.',
    results: [`\`results/\` now holds ${readdirSync('results').join(', ')}.`],
    deviations: 'None.',
  };
}

/**
 * @param {string} name
 * @returns {never}
 */
function missing(name) {
  throw new Error(`reproduce.sh did not write results/${name}.`);
}
