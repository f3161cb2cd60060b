export { rebuildCatalog, withCatalog } from './with-catalog.ts';
export { probeDatabase } from './database/probe.ts';
