export { MAX_CLAIMS, MAX_SEEDS } from './claim-fields.ts';
export { measure, notRun } from './measure.ts';
export { MAX_OUTPUT_BYTES } from './output.ts';
export { parseClaims } from './parse-claims.ts';
export { findPassage, type Passage } from './passage.ts';
export { overallResult } from './result.ts';
export { describeTarget, expectedValue, formatMeasured } from './target.ts';
export { verdictsJson, verdictsMarkdown, type Verdicts } from './verdicts-documents.ts';
