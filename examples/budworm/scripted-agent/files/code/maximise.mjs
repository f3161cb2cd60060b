import { sum } from './counts.mjs';
import { logLikelihood, stageShares } from './models.mjs';

/** @typedef {import('./counts.mjs').Sample} Sample */
/** @typedef {import('./models.mjs').Model} Model */

const MAX_STEPS = 500;
const MAX_HALVINGS = 40;
/** A fit has converged once a full step would gain less log-likelihood than this. */
const NEGLIGIBLE_GAIN = 1e-11;

/**
 * Fisher scoring, with a step halved until it climbs. Null when it does not converge.
 * @param {Model} model
 * @param {Sample[]} samples
 * @param {number[]} start
 */
export function maximise(model, samples, start) {
  let parameters = start;
  for (let steps = 0; steps < MAX_STEPS; steps += 1) {
    const height = logLikelihood(model, parameters, samples);
    const { score, information } = derivatives(model, parameters, samples);
    const step = solve(information, score);
    if (Math.abs(dot(score, step)) / 2 < NEGLIGIBLE_GAIN) {
      const standardErrors = parameters.map((_, i) => {
        const unit = parameters.map((_, j) => Number(i === j));
        return Math.sqrt(dot(unit, solve(information, unit)));
      });
      return { parameters, standardErrors, logLikelihood: height };
    }
    const from = parameters;
    const better = Array.from({ length: MAX_HALVINGS }, (_, halvings) =>
      add(from, step, 2 ** -halvings),
    ).find((candidate) => logLikelihood(model, candidate, samples) > height);
    if (better === undefined) return null;
    parameters = better;
  }
  return null;
}

/**
 * The gradient of the log-likelihood and the expected information, by central differences.
 * @param {Model} model
 * @param {number[]} parameters
 * @param {Sample[]} samples
 */
function derivatives(model, parameters, samples) {
  let score = parameters.map(() => 0);
  let information = parameters.map(() => score);
  for (const { time, counts, total } of samples) {
    const slopes = parameters.map((value, i) => {
      const nudge = 1e-6 * (Math.abs(value) + 1e-3);
      const up = stageShares(model, parameters.with(i, value + nudge), time);
      const down = stageShares(model, parameters.with(i, value - nudge), time);
      return add(up, down, -1).map((change) => change / (2 * nudge));
    });
    for (const [stage, share] of stageShares(model, parameters, time).entries()) {
      if (share < 1e-200) continue;
      const slope = slopes.map((byStage) => byStage[stage] ?? NaN);
      score = add(score, slope, (counts[stage] ?? 0) / share);
      information = information.map((row, i) =>
        add(row, slope, (total * (slope[i] ?? NaN)) / share),
      );
    }
  }
  return { score, information };
}

/**
 * Gauss-Jordan elimination. The information matrix is positive definite, so it needs no pivoting.
 * @param {number[][]} matrix
 * @param {number[]} vector
 */
function solve(matrix, vector) {
  let rows = matrix.map((row, i) => [...row, vector[i] ?? NaN]);
  for (const i of vector.keys()) {
    const pivot = (rows[i] ?? []).map((value, _, row) => value / (row[i] ?? NaN));
    rows = rows.map((row, j) => (j === i ? pivot : add(row, pivot, -(row[i] ?? NaN))));
  }
  return rows.map((row) => row.at(-1) ?? NaN);
}

/** @type {(a: number[], b: number[], times: number) => number[]} */
const add = (a, b, times) => a.map((value, i) => value + times * (b[i] ?? NaN));

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => sum(a.map((value, i) => value * (b[i] ?? NaN)));
