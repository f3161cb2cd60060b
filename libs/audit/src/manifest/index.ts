export { filesToRead, type PaperFiles } from './infer/files.ts';
export { inferManifest } from './infer/infer-manifest.ts';
export { judgeClaim } from './judge-claim.ts';
export { pypiName } from './notation.ts';
export { parseManifest } from './parse-manifest.ts';
export { writeManifest } from './write-manifest.ts';
