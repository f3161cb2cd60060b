export { Home } from './home.ts';
export { INSTANCE, isSuspended, pidOf, sighting } from './instance.ts';
export { localHuman, signingAuthor } from './keys.ts';
export { Lab } from './lab.ts';
export { renderPdfs } from './pdfs.ts';
export { Interruption, Worker, type Assignment, type Task } from './worker.ts';
export { untilStopped, type StopSignal } from './until-stopped.ts';
