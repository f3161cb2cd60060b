export { ingestPaper } from './ingest-paper.ts';
export { MAX_PAPER_BYTES } from './limits.ts';
