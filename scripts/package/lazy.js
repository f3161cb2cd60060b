// Packages that are slow to load and seldom called. Each is one function, which loads at its first call.
export const LAZY = {
  'lazy-t-quantile': '@stdlib/stats-base-dists-t-quantile',
  'lazy-string-width': 'string-width',
  'lazy-wrap-ansi': 'wrap-ansi',
};

const STAND_IN = '\0lazy:';

/**
 * Makes each a part of its own, and gives those who import it a function that loads that part.
 *
 * @param {string} user A file that can import them all.
 * @returns {import('rolldown').Plugin}
 */
export function lazily(user) {
  return {
    name: 'lazily',
    resolveId(name, importer) {
      if (importer?.startsWith(STAND_IN)) return { id: name, external: true };
      const part = Object.entries(LAZY).find(([, lazy]) => lazy === name)?.[0];
      if (part === undefined) return null;
      return importer === undefined ? this.resolve(name, user) : STAND_IN + part;
    },
    load: {
      filter: { id: /^\0lazy:/ },
      handler: (id) => `
        let loaded;
        export default (...words) => (loaded ??= require('./${id.slice(STAND_IN.length)}.cjs'))(...words);`,
    },
  };
}
