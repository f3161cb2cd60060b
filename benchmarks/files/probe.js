// Loaded into the runner's process. It passes on the runner's own timings, and its peak memory.
import { subscribe } from 'node:diagnostics_channel';
import { writeSync } from 'node:fs';

/** @param {unknown} measurement */
function report(measurement) {
  writeSync(1, `${JSON.stringify(measurement)}\n`);
}

subscribe('replab:files', report);
process.on('exit', () => report({ peakBytes: process.resourceUsage().maxRSS * 1024 }));
