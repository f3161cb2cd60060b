import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** The lab's folder. A quoted "~/lab" reaches a program with its tilde. */
export function homeRoot(env: NodeJS.ProcessEnv): string {
  return resolve((env['REPLAB_HOME'] || '~/replab').replace(/^~(?=\/|$)/, homedir));
}
