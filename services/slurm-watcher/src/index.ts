export { examineImage } from './image/examine.ts';
export { examineCluster, type Survey } from './survey.ts';
