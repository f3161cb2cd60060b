import { acknowledgements, type Run } from './checks.ts';

/** What docs/faults.md quotes. */
export function figuresOf({ site, work, blows, log }: Run) {
  const tally = (words: string[]) =>
    Object.fromEntries(
      [...new Set(words)].sort().map((word) => [word, words.filter((one) => one === word).length]),
    );
  const ofType = (pattern: RegExp) => log.filter(({ type }) => pattern.test(type));
  const secondsToLoss = blows
    .filter(({ kind }) => /for good|past its lease/.test(kind))
    .map(({ held, time }) => {
      const loss = log.find(({ name, data }) => name === held.name && data.start === held.start);
      return Math.round((Date.parse(loss.time) - time) / 1000);
    });
  return {
    replications: work.studies.size,
    faults: blows.length,
    kinds: tally(blows.map(({ kind }) => kind)),
    leastInFlight: Math.min(...blows.map(({ inFlight }) => inFlight)),
    events: log.length,
    acknowledgements: acknowledgements(site, work).length,
    interruptions: tally(ofType(/\.interrupted$/).map(({ type, data }) => `${type} ${data.cause}`)),
    salvaged: ofType(/^session\.salvaged$/).length,
    checkpoints: tally(ofType(/^checkpoint\.opened$/).map(({ data }) => data.checkpoint)),
    repeatedWebhooks:
      site.witness.webhooks.length - new Set(site.witness.webhooks.map(({ bytes }) => bytes)).size,
    secondsToLoss,
  };
}
