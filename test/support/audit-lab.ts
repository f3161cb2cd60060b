import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writeFiles } from './folders.ts';
import { newLab, NO_PDFS } from './lab.ts';

export const sha256 = (content) => createHash('sha256').update(content).digest('hex');
export const fence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\`\n\n`;
export const python = (...blocks) => blocks.map((code) => fence('python', code)).join('');

/** A new lab with those files on its desk. `settings` go on from within the table [sandbox]. */
export function auditLab(files, settings = '') {
  const lab = newLab({ settings: NO_PDFS.replace('[documents]', `${settings}\n[documents]`) });
  writeFiles(lab.desk, files);
  return Object.assign(lab, {
    at: (path) => join(lab.desk, path),
    write: (more) => writeFiles(lab.desk, more),
    async audit(...words) {
      const { code, out, err } = await lab.attempt('audit', ...words, '--json');
      if (!out) throw new Error(err);
      return { code, err, ...JSON.parse(out) };
    },
  });
}

/** Each paper of a corpus as "VERDICT MODE", by the name of its folder. */
export function verdictsOf({ papers }) {
  return Object.fromEntries(
    papers.map(({ paper, verdict, failure_mode }) => [
      paper.split('/').at(-2),
      [verdict, failure_mode].filter(Boolean).join(' '),
    ]),
  );
}
