export { readClaudeCodeLine } from './claude-code.ts';
export { readCodexLine } from './codex.ts';
export { LineJoiner } from './line-joiner.ts';
export type { Said, Sign } from './meaning.ts';
export { readTranscriptLine, transcriptReading } from './transcript.ts';
