// Fits each model to data/counts.csv, from as many starting points as the first argument says.
import { writeFileSync } from 'node:fs';
import { readSamples, STAGES } from './counts.mjs';
import { maximise } from './maximise.mjs';
import { MODELS } from './models.mjs';

/** @typedef {ReturnType<typeof fit>} Fit */

const starts = Number(process.argv[2] ?? 1);
const samples = readSamples();
const season = Math.max(...samples.map(({ time }) => time));

/**
 * Moults spread over the season, shifted and blurred differently for each start. The published
 * estimates play no part, so agreement with them is no echo of where the search began.
 * @param {import('./models.mjs').Model} model
 * @param {number} start
 */
function startingPoint(model, start) {
  const moults = Array.from(
    { length: STAGES - 1 },
    (_, moult) => (season * (moult + 1 + 0.45 * Math.sin(start * (moult + 1)))) / STAGES,
  );
  return model.guess(moults, season / (4 + start));
}

/**
 * @param {string} name
 * @param {import('./models.mjs').Model} model
 */
function fit(name, model) {
  const converged = Array.from({ length: starts }, (_, start) =>
    maximise(model, samples, startingPoint(model, start)),
  ).filter((result) => result !== null);
  const [best] = converged.toSorted((a, b) => b.logLikelihood - a.logLikelihood);
  if (best === undefined) throw new Error(`The ${name} model converged from no starting point.`);

  const gaps = converged.flatMap(({ parameters }) =>
    parameters.map((value, i) => Math.abs(value / (best.parameters[i] ?? NaN) - 1)),
  );
  console.log(`${name}: ${converged.length} of ${starts} starts converged`);
  return {
    ...best,
    /** The slope, or b² in the proportional-variance model. */
    scale: best.parameters.at(-1) ?? NaN,
    starts,
    converged: converged.length,
    largestRelativeGap: Math.max(...gaps),
  };
}

const fits = Object.entries(MODELS).map(([name, model]) => [name, fit(name, model)]);
writeFileSync('results/fit.json', `${JSON.stringify(Object.fromEntries(fits), null, 2)}\n`);
