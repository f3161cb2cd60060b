export { openSandbox, type SandboxOptions } from './open-sandbox.ts';
export { OutputBuffer } from './output-buffer.ts';
export type * from './sandbox.ts';
export { SCRIPT_HEAD_BYTES, scriptCommand } from './script-command.ts';
