import { readFileSync } from 'node:fs';

/**
 * The rows of Tables 2 and 3 as printed; `original` is the proportional-variance fit of 1986. They
 * are for comparison only, and fit.mjs does not read them.
 * @type {Record<import('./models.mjs').ModelName | 'original', string[]>}
 */
export const published = JSON.parse(readFileSync('data/published.json', 'utf8'));
