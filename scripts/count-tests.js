// Prints the totals of a vitest JSON report, and fails unless tests ran, all passed and none skipped.
import { existsSync, readFileSync } from 'node:fs';

/** @typedef {{ status: string, assertionResults: { status: string, fullName: string }[] }} Spec */

const [report = '', testCommandStatus = '0'] = process.argv.slice(2);

/** @type {Spec[]} */
const specs = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')).testResults : [];
const tests = specs.flatMap(({ assertionResults }) => assertionResults);
const hasFailed = (/** @type {{ status: string }} */ { status }) => status === 'failed';

const passed = tests.filter(({ status }) => status === 'passed').length;
const skipped = tests.filter((test) => test.status !== 'passed' && !hasFailed(test));
// A spec that cannot load, or whose hook throws, fails with no failed test.
const brokenSpecs = specs.filter(
  (spec) => hasFailed(spec) && !spec.assertionResults.some(hasFailed),
);
const counted = tests.filter(hasFailed).length + brokenSpecs.length + skipped.length;
// The linter, the type checker and an error outside any test leave nothing in the report.
const failed = counted === 0 && (testCommandStatus !== '0' || passed === 0) ? 1 : counted;

for (const { fullName } of skipped) console.log(`Did not run, which CI forbids: ${fullName}`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
