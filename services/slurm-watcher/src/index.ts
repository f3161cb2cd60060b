export { examineCluster, type Survey } from './survey.ts';
