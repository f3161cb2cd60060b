export { projectState } from './project-state.ts';
