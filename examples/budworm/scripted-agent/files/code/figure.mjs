// Draws the observed share of each stage over the curves of the proportional-variance model.
import { readFileSync, writeFileSync } from 'node:fs';
import { readSamples } from './counts.mjs';
import { MODELS, stageShares } from './models.mjs';
import { published } from './published.mjs';

/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ['#0072B2', '#E69F00', '#009E73', '#CC79A7', '#56B4E9', '#D55E00', '#333333'];
const NAMES = ['1', '2', '3', '4', '5', '6 (pupa)', '7 (adult)'];
const PLOT = { left: 62, right: 700, top: 58, bottom: 320 };
const DASHES = 'stroke-width="1.1" stroke-dasharray="4 3"';

/** @type {{ proportional: import('./fit.mjs').Fit }} */
const { proportional } = JSON.parse(readFileSync('results/fit.json', 'utf8'));
const samples = readSamples();
const lastTime = Math.ceil(Math.max(...samples.map(({ time }) => time)) / 100) * 100;
const times = Array.from({ length: 280 }, (_, i) => ((i + 1) * lastTime) / 280);

const x = (/** @type {number} */ time) =>
  (PLOT.left + ((PLOT.right - PLOT.left) * time) / lastTime).toFixed(1);
const y = (/** @type {number} */ share) =>
  (PLOT.bottom - (PLOT.bottom - PLOT.top) * share).toFixed(1);

/** @type {(parameters: number[], stage: number) => { time: number, share: number }[]} */
const curve = (parameters, stage) =>
  times.map((time) => ({
    time,
    share: stageShares(MODELS.proportional, parameters, time)[stage] ?? NaN,
  }));

/** @type {(points: { time: number, share: number }[], style: string) => string} */
const line = (points, style) => {
  const visible = points.filter(({ share }) => share > 0.002);
  const path = visible.map(({ time, share }) => `${x(time)},${y(share)}`).join(' ');
  return `<polyline points="${path}" fill="none" ${style}/>`;
};

const stages = COLOURS.flatMap((colour, stage) => {
  const fitted = curve(proportional.parameters, stage);
  const peak = Math.max(...fitted.map(({ share }) => share));
  const nearPeak = fitted.filter(({ share }) => share > 0.9 * peak);
  const middle = nearPeak[Math.floor(nearPeak.length / 2)]?.time ?? NaN;
  const observed = samples
    .map(({ time, counts, total }) => ({ time, share: (counts[stage] ?? 0) / total }))
    .filter(({ share }) => share > 0);
  return [
    line(fitted, `stroke="${colour}" stroke-width="1.8"`),
    line(curve(published.original.map(Number), stage), `stroke="${colour}" ${DASHES}`),
    ...observed.map(
      ({ time, share }) =>
        `<circle cx="${x(time)}" cy="${y(share)}" r="4" fill="${colour}" stroke="white"/>`,
    ),
    `<text x="${x(middle)}" y="${y(1.04)}" fill="${colour}" font-weight="bold">${NAMES[stage]}</text>`,
  ];
});

const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
  `<path d="M${PLOT.left} ${y(share)}H${PLOT.right}" stroke="${share === 0 ? '#444' : '#e4e4e4'}"/>`,
  `<text x="${PLOT.left - 8}" y="${y(share - 0.015)}" text-anchor="end">${share.toFixed(2)}</text>`,
]);
const ticks = Array.from({ length: 8 }, (_, i) => (i * lastTime) / 7).flatMap((time) => [
  `<path d="M${x(time)} ${PLOT.bottom}v5" stroke="#444"/>`,
  `<text x="${x(time)}" y="${PLOT.bottom + 19}">${Math.round(time)}</text>`,
]);

writeFileSync(
  'results/stages.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" width="720" height="368" viewBox="0 0 720 368"
 font-family="DejaVu Sans, sans-serif" font-size="12" text-anchor="middle" fill="#222">
<rect width="720" height="368" fill="white"/>
${[...grid, ...ticks, ...stages].join('\n')}
<text x="${x(lastTime / 2)}" y="362">Degree-days</text>
<text transform="translate(14 ${y(0.5)}) rotate(-90)">Share of the population</text>
<text x="${PLOT.left - 8}" y="${y(1.04)}" text-anchor="end">Stage</text>
<g text-anchor="start">
<circle cx="180" cy="14" r="4"/><text x="191" y="18">Observed</text>
<path d="M280 14h28" stroke="#222" stroke-width="1.8"/><text x="315" y="18">This replication</text>
<path d="M440 14h28" stroke="#222" ${DASHES}/><text x="475" y="18">Estimates of 1986</text>
</g>
</svg>
`,
);
