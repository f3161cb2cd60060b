import { oneLine, Refusal } from '@replab/contracts';

/** The scripts of remote/ that run on the login node. A slow one may move or copy gigabytes. */
export const TASKS = {
  survey: { doing: 'Asking what the cluster offers', pace: 'quick' },
  'last-tree': { doing: 'Looking at the staged files', pace: 'slow' },
  stage: { doing: "Staging the project's files", pace: 'slow' },
  prepare: { doing: "Making a job's folder", pace: 'slow' },
  'find-apptainer': { doing: 'Looking for Apptainer', pace: 'quick' },
  'find-image': { doing: 'Looking for the image', pace: 'quick' },
  'digest-image': { doing: 'Reading the image', pace: 'slow' },
  'upload-image': { doing: 'Uploading the image', pace: 'slow' },
  'job-image': { doing: "Looking up a job's image", pace: 'quick' },
  submit: { doing: 'Submitting a job', pace: 'quick' },
  adopt: { doing: 'Looking up a job', pace: 'quick' },
  poll: { doing: 'Asking after the jobs', pace: 'quick' },
  runs: { doing: 'Asking after the jobs', pace: 'quick' },
  cancel: { doing: 'Cancelling a job', pace: 'quick' },
  inspect: { doing: "Reading a job's log", pace: 'slow' },
  tidy: { doing: "Tidying a job's folder", pace: 'quick' },
  fetch: { doing: "Fetching a job's outputs", pace: 'slow' },
} as const satisfies Record<string, { doing: string; pace: 'quick' | 'slow' }>;
export type Script = keyof typeof TASKS;

const IN_SETTINGS = 'under [slurm] in replab.toml';
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /quota|no space left/i,
    `Free some space there. For jobs that are not yet staged, you may also set workdir ${IN_SETTINGS} to a larger disk.`,
  ],
  [
    /\b(sbatch|squeue|sinfo|scancel)\W*: (no such file|command not found)/i,
    `Put Slurm on the path with login_preamble = "module load slurm" ${IN_SETTINGS}, or correct host.`,
  ],
  [/another SHA-256/, 'It is sent again. If this lasts, check that nothing writes to the image.'],
  [
    /^cannot read /,
    'If its disk is down, wait. If it was purged, make it again with `mkdir -p`, and the lab goes on without its files.',
  ],
  [
    /partition not available/i,
    'The partition is closed, as for maintenance, so the job waits until it opens.',
  ],
  [
    /(Max|Grp)Submit/i,
    'Your share of the queue is full, so the job waits until others have ended.',
  ],
  [
    /slurm controller|slurm_load|socket timed out|munge|temporarily unavailable|timed out/i,
    "Slurm is not answering. If that lasts, ask the cluster's administrators.",
  ],
  [
    /permission denied|read-only file|is not set there/i,
    `Set workdir and scratch ${IN_SETTINGS} to folders that you may write to.`,
  ],
];

/** A script's failure, in the words of the last thing that it said. */
export function clusterFault(script: Script, stderr: string, { started = true } = {}): Refusal {
  const lines = stderr.split('\n').filter((line) => line.trim());
  const telling = REMEDIES.flatMap(([sign, remedy]) =>
    lines.filter((line) => sign.test(line)).map((line) => ({ line, remedy })),
  )[0];
  const said = oneLine(telling?.line ?? lines.at(-1) ?? 'no reason was given', 300);
  const remedy = started
    ? (telling?.remedy ?? "Log in to see what is wrong there, or ask the cluster's administrators.")
    : `Check that the login runs commands with bash, and any login_preamble ${IN_SETTINGS}.`;
  const message = `${TASKS[script].doing} failed: ${said.replace(/\.$/, '')}.`;
  return new Refusal('cluster-fault', message, remedy);
}
