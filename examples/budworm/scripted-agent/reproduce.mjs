import { spawnSync } from 'node:child_process';

/**
 * Runs a project's `reproduce.sh`.
 * @param {string} folder
 */
export function reproduce(folder) {
  const run = spawnSync('sh', ['reproduce.sh'], { cwd: folder, encoding: 'utf8' });
  const output = `${run.stdout}${run.stderr}`;
  console.log(output.trimEnd());
  const error = /^\w*Error: (.*)$/m.exec(output)?.[1] ?? `exit status ${run.status}`;
  return { ok: run.status === 0, error };
}
