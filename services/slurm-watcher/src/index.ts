export type { Ssh } from './ssh/ssh.ts';
