export {
  openSandbox,
  surveyRuntimes,
  type RuntimeFinding,
  type SandboxOptions,
} from './open-sandbox.ts';
export { OutputBuffer } from './output-buffer.ts';
export type * from './sandbox.ts';
export { SCRIPT_HEAD_BYTES, scriptCommand } from './script-command.ts';
export { connectEngine, type Engine, type EngineName } from './runtimes/connect-engine.ts';
export { findApptainer } from './runtimes/find-apptainer.ts';
export { withCredentials, type Endpoint } from './egress/site/endpoint.ts';
export { describeSite, readSite, type Site } from './egress/site/site.ts';
export { buildImage, type BuiltImage, type ImageRequest } from './images/build-image.ts';
export type { BuilderName } from './images/builder.ts';
export { findImageFolder, type ImageFolder } from './images/image-folder.ts';
export { runProgram } from './images/run-program.ts';
export { isImagePath } from './runtimes/apptainer-image.ts';
export { findProgram } from './find-program.ts';
export { authorityOf, parseAllowedHost } from './egress/address-rule.ts';
export { Contacts } from './egress/contacts.ts';
export { Denial } from './egress/denial.ts';
export { Dialer, proxyHeaders } from './egress/dialer.ts';
export { Router } from './egress/router.ts';
