export { checkAgent } from './runner.ts';
