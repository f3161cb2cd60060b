export { ingestPaper } from './ingest-paper.ts';
export { MAX_NOTEBOOK_BYTES as MAX_PAPER_BYTES } from './limits.ts';
