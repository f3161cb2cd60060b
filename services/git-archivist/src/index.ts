export { addComment, commentFiles, COMMENTS, isLitter } from './comment-files.ts';
export { archivistOffer } from './offer.ts';
export { ProjectFolder, type Synced } from './project-folder.ts';
