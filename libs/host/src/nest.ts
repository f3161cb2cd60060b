// Apart from index.ts, so that a command which hosts no service does not load Nest.
export { openLog, type Log } from './log.ts';
export { runAlone, serve } from './serve.ts';
export { ServiceContext, type Bookmark, type Service } from './service.ts';
export { startService, type Hosting } from './start-service.ts';
export { WorkerController } from './worker-controller.ts';
