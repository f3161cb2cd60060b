import { sum } from './counts.mjs';

/** @typedef {import('./counts.mjs').Sample} Sample */
/** @typedef {'logit' | 'cloglog' | 'proportional'} ModelName */
/**
 * A cumulative model. Its parameters are the thresholds between stages, then one scale parameter.
 * @typedef {object} Model
 * @property {(threshold: number, scale: number, time: number) => number} predictor
 * @property {(x: number) => number} below The probability of not having passed a threshold.
 * @property {(x: number) => number} above One minus `below`, without the loss of digits.
 * @property {(moults: number[], spread: number) => number[]} guess Parameters for a population that
 *   moults at about these times, give or take `spread` degree-days.
 */

const logistic = (/** @type {number} */ x) => 1 / (1 + Math.exp(-x));

/** @type {Model} */
const logit = {
  predictor: (alpha, beta, time) => alpha + beta * time,
  below: logistic,
  above: (x) => logistic(-x),
  guess: (moults, spread) => [...moults.map((moult) => moult / spread), -1 / spread],
};

/** @type {Record<ModelName, Model>} */
export const MODELS = {
  logit,
  cloglog: {
    ...logit,
    below: (x) => -Math.expm1(-Math.exp(x)),
    above: (x) => Math.exp(-Math.exp(x)),
  },
  proportional: {
    ...logit,
    predictor: (a, b2, time) => (a - time) / Math.sqrt(b2 * time),
    guess: (moults, spread) => [...moults, (spread ** 2 * moults.length) / sum(moults)],
  },
};

/**
 * The share of the population in each stage.
 * @param {Model} model
 * @param {number[]} parameters
 * @param {number} time
 */
export function stageShares(model, parameters, time) {
  const scale = parameters.at(-1) ?? NaN;
  const edges = parameters.slice(0, -1).map((value) => model.predictor(value, scale, time));
  return [...edges, Infinity].map((upper, stage) => {
    const lower = edges[stage - 1] ?? -Infinity;
    // Two probabilities near one have no digits left in their difference, so use the other tail.
    return lower > 0
      ? model.above(lower) - model.above(upper)
      : model.below(upper) - model.below(lower);
  });
}

/**
 * The multinomial log-likelihood, without its constant. Minus infinity for impossible parameters.
 * @param {Model} model
 * @param {number[]} parameters
 * @param {Sample[]} samples
 */
export function logLikelihood(model, parameters, samples) {
  const terms = samples.flatMap(({ time, counts }) =>
    stageShares(model, parameters, time).map((share, stage) => {
      if (!(share >= 0)) return -Infinity;
      const count = counts[stage] ?? 0;
      return count === 0 ? 0 : count * Math.log(share);
    }),
  );
  return sum(terms);
}
