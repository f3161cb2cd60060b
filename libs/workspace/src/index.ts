export { capture, type Capture, type CaptureOptions } from './capture.ts';
export { checkout } from './checkout.ts';
export { diffTrees } from './diff.ts';
export * from './limits.ts';
export { readUntrusted } from './read-untrusted.ts';
export { removeFolder } from './remove-folder.ts';
export { digestOf, getTree, putFile, putTree, readFile } from './store.ts';
export { writeAtomically } from './write-atomically.ts';
