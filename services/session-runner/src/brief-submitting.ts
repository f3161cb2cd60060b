import { posix } from 'node:path';
import { LAYOUT, shellWords } from '@replab/contracts';
import type { Briefing } from './brief.ts';
import { CLUSTER } from './head-node.ts';
import { bullets, quote } from './markdown.ts';

/** How the Assistant runs sbatch itself, in a lab that lets it. */
export function ownSubmissions({ state, turn, site }: Briefing): string[] {
  const slurm = site?.slurm;
  if (!slurm?.assistant_submits || turn.role !== 'ra') return [];
  const project = `${state.name}-${state.id.slice(0, 8)}`;
  const folder = posix.join(slurm.workdir.replace(/^~(?=\/|$)/, '.'), project, 'assistant');
  const options = [
    `--job-name=${project}`,
    ...(slurm.account ? [`--account=${slurm.account}`] : []),
    ...slurm.sbatch_options,
  ];
  return [
    '## Submitting jobs yourself',
    bullets([
      `\`ssh ${CLUSTER} COMMAND\` and \`scp FILE ${CLUSTER}:PATH\` reach the head node. This session has no other network. Never print or copy the key, and compute nothing on the head node.`,
      `Work there in \`${folder}\`, which you make, and touch nothing else. Keep your scripts in the project too.`,
      `First run \`ssh ${CLUSTER} squeue --me --states=all --name=${project}\`. A session that was interrupted or did not pass may have submitted jobs already: report those, and do not submit them again.`,
      `Run \`sbatch --parsable ${shellWords(options)} SCRIPT\` from that folder. Set \`--time\`, and leave \`--output\` and \`--error\` alone, so that the lab finds the log.`,
      `The lab adds nothing to such a job: no ${LAYOUT.setup}, preamble, image or \`$REPLAB_SCRATCH\`. Nor does it check the partition or the budget beforehand, so keep within both.`,
      'Do not wait or poll. End with `wait`, and list each job once in `jobs`, as `{"id": "12345", "outputs": ["results/fit.json"]}`. One id stands for a whole array. Outputs are relative to the job\'s working directory, and land at the same paths in the project.',
      'A job with a `script` and no `id` is still submitted by the lab, which also works while you cannot log in.',
    ]),
    ...(slurm.login_preamble
      ? ["On the head node, run this before Slurm's commands:", quote(slurm.login_preamble)]
      : []),
  ];
}
