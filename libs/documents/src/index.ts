export type { Rendered, RenderRequest } from './rendered.ts';
export { Renderer } from './renderer.ts';
