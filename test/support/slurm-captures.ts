import { readFileSync } from 'node:fs';

const read = (file) =>
  readFileSync(new URL(`../captures/slurm-22.05/${file}`, import.meta.url), 'utf8');

/** What a real Slurm printed. INDEX.tsv gives each command, with its status and standard error. */
export const CAPTURES = read('INDEX.tsv')
  .trim()
  .split('\n')
  .slice(1)
  .map((line) => {
    const [file, status, command, stderr] = line.split('\t');
    return {
      name: file.replace('.txt', ''),
      text: read(file),
      status,
      command,
      stderr: JSON.parse(stderr),
    };
  });

export function capture(name, part = 'text') {
  return CAPTURES.find((one) => one.name === name)[part];
}
