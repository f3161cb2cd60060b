export { readAuditClaims } from './audit-claims.ts';
export { MAX_CLAIMS, SCRATCH } from './claim-fields.ts';
export { findFixedSeed, findLiteral } from './code-flags.ts';
export { isCode, type CodeLine } from './code-lines.ts';
export { judge, luck } from './judge.ts';
export { measure, notRun } from './measure.ts';
export { lookUp, MAX_OUTPUT_BYTES } from './output.ts';
export { parseClaims } from './parse-claims.ts';
export { findPassage, type Passage } from './passage.ts';
export { readPrinted } from './printed-number.ts';
export { lookUpPrinted } from './printed-output.ts';
export { sentencesOf } from './prose/latex-prose.ts';
export { findUnbackedProse, type ProseEvidence } from './prose/unbacked-prose.ts';
export { quantile, wilson, type Rate } from './rates.ts';
export { hasMoved, isNoisy, measureRuns, readingOf, type Witnessed } from './readings.ts';
export { OUTPUTS_FOLDER, readTrail, recomputeVerdicts, type ReadFile } from './recompute.ts';
export {
  controlOf,
  controlWords,
  EVIDENCE_WORDS,
  inputsWords,
  intervalWords,
  judgedClaims,
  type Judged,
} from './report/claim-words.ts';
export { approvalWords, claimEdits, editCells, type Deviations } from './report/deviations.ts';
export { placementOf, type Placement } from './report/placement.ts';
export { plannedControl, plannedEvidence } from './report/plan-words.ts';
export { verdictsJson, verdictsMarkdown } from './report/verdicts-documents.ts';
export { verdictsLatex } from './report/verdicts-latex.ts';
export type { Verdicts } from './report/verdicts.ts';
export { overallResult } from './result.ts';
export { predictionInterval } from './t-interval.ts';
export { describeTarget, expectedValue, formatMeasured } from './target.ts';
export { weakResponse } from './weak-response.ts';
