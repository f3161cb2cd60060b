export { budgetInTheWay, modelBudgetSpent, runningLow, warningDue } from './budget.ts';
export { documentsToRead, effectsOf } from './checkpoint-words.ts';
export { commitText } from './commit-text.ts';
export * from './compute-budget.ts';
export { asDormant, describeSource } from './copies.ts';
export { due, isAtRest, startable } from './due.ts';
export { evolve } from './evolve.ts';
export { claimChanges } from './frozen-claims.ts';
export { mergeHosts } from './hosts.ts';
export { maySalvage, outageOf } from './interruptions.ts';
export {
  clusterJobs,
  isOver,
  jobUse,
  treeForJobs,
  unfinishedJobs,
  withRunningTime,
  type ClusterJob,
} from './jobs.ts';
export * from './lessons/book.ts';
export * from './lessons/decide.ts';
export * from './lessons/propose.ts';
export { DEFAULT_BOUNDS } from './moves.ts';
export { describeRuns, narrate, stepTitle } from './narration.ts';
export { objectTo } from './objections.ts';
export { stateFile } from './state-file.ts';
export type * from './state.ts';
export * from './status.ts';
