import { posix } from 'node:path';
import { oneLine, type Fact } from '@replab/contracts';
import type { ClusterJob } from '@replab/replication';
import { LARGE_FILE_BYTES } from '@replab/workspace';
import { textMember, writeTar } from '@replab/workspace/tar';
import type { Errand } from './errand.ts';
import { clusterFault } from './faults.ts';
import { imageFiles, imageOf } from './image/job-image.ts';
import { fitTo, type JobPlan } from './job-plan.ts';
import { remoteFile } from './shell.ts';
import { judge, type Verdict } from './slurm/verdict.ts';

type Submitted = Fact<'job.submitted'>['data'];

/** A job on the cluster, the reason why there will be none, or undefined while that is not yet certain. */
export type Outcome = Submitted | { readonly state: string; readonly note: string } | undefined;

/** Submits a job whose batch is staged, unless that has been done, and gives what came of it. */
export async function submit(errand: Errand, job: ClusterJob, plan: JobPlan): Promise<Outcome> {
  const { cluster, state } = errand;
  const { settings } = cluster;
  const [folder, name] = [folderOf(job, job.id), `${job.batch.key}-${job.id}`];
  const isOnLoginNode = job.id === job.batch.setup && settings.setup === 'login-node';
  const { partitions, minutes } = isOnLoginNode
    ? { ...plan, partitions: [] }
    : fitTo(plan, settings, (await cluster.survey()).partitions);
  const options = [
    ...plan.options,
    ...(partitions.length > 0 ? [`--partition=${partitions.join(',')}`] : []),
    ...(settings.account ? [`--account=${settings.account}`] : []),
    ...settings.sbatch_options,
    ...[`--time=${minutes}`, `--job-name=${name}`, '--open-mode=append'],
    `--output=../logs/${plan.isArray ? '%a' : 'job'}.log`,
  ];
  const starter = isOnLoginNode
    ? ['login-node', 'timeout', '--kill-after=30', `${minutes}m`, 'bash', '--login']
    : ['sbatch', ...options];

  const variables = Object.entries(job.rerun?.env ?? {}).map((pair) => pair.join('='));

  const isWanted = !state.end && (await prepare(errand, job, plan));
  const verdict = await tryOnce(errand, [folder, name], (attempt) =>
    // Taking a try's lock for nothing keeps any other watcher from submitting the job after all.
    !isWanted
      ? ['withdraw']
      : [
          ...starter,
          posix.join(folder, 'job.sh'),
          folder,
          attempt,
          job.batch.scratch,
          ...(variables.length > 0 ? ['env', ...variables] : []),
          ...plan.command,
        ],
  );
  if (job.id === job.batch.setup && ['rejected', 'withdrawn'].includes(verdict.kind)) {
    await cluster.shell.ask('tidy', [folder], { signal: errand.signal });
  }
  switch (verdict.kind) {
    case 'submitted':
      return {
        ...{ job: job.id, cluster: cluster.name, slurm_id: verdict.id, name, folder, minutes },
        ...{ gpus: plan.gpus, tasks: plan.isArray ? plan.tasks : undefined },
        partition: partitions.join(',') || null,
        image: await imageOf(errand, folder),
      };
    case 'rejected':
      return { state: 'REJECTED', note: oneLine(verdict.said, 1000) };
    case 'withdrawn':
      return {
        state: 'CANCELLED',
        note: `It was never submitted${state.end ? '' : ', as its files were purged from the cluster. Ask for it again'}.`,
      };
    default:
      return undefined;
  }
}

/** Makes the next try if the last has certainly come to nothing. */
async function tryOnce(
  { cluster, signal }: Errand,
  job: readonly [folder: string, name: string],
  how: (attempt: string) => string[],
): Promise<Verdict> {
  for (let attempt = 1; ;) {
    const words = [...job, String(attempt), ...how(String(attempt))];
    const reply = await cluster.shell.ask('submit', words, { signal });
    const verdict = judge(reply, job[1]);
    if (verdict.kind !== 'failed') return verdict;
    if (reply.has('fresh')) throw clusterFault('submit', verdict.said);
    attempt = verdict.attempt + 1;
  }
}

function folderOf({ batch }: ClusterJob, id: string): string {
  return posix.join(batch.folder, 'jobs', id);
}

/** The job works on a copy of the staged files, or of what setup.sh has made of them. False if those are gone. */
async function prepare(errand: Errand, job: ClusterJob, { notes, gpus, options }: JobPlan) {
  const { cluster, state, secrets, signal } = errand;
  const { setup, folder, scratch, work } = job.batch;
  const isSetup = job.id === setup;
  const data = state.cluster_data ?? [];
  const asLines = (lines: readonly string[]) => lines.map((line) => `${line}\n`).join('');
  const files = [
    textMember('job.sh', await remoteFile('job.sh')),
    textMember('preamble', `${cluster.settings.preamble}\n`),
    textMember('notes', asLines(notes.map((note) => `[replab] ${note}`))),
    textMember(
      'signal',
      /^--signal=R?BR?:(\w+)/i.exec(
        options.find((word) => word.startsWith('--signal=')) ?? '',
      )?.[1] ?? '',
    ),
    ...(await imageFiles(errand, gpus)),
  ];
  if (isSetup) {
    const granted = Object.entries(secrets.grant());
    files.push(...granted.map(([name, value]) => textMember(`secrets/${name}`, value, 0o600)));
  }
  if (isSetup && data.length > 0) {
    files.push(textMember('data-paths', asLines(data)));
    files.push(textMember('digest-data.sh', await remoteFile('digest-data.sh')));
  }
  const source =
    setup && !isSetup ? `${folderOf(job, setup)}/work` : `${folder}/trees/${work}/files`;
  const words = [folderOf(job, job.id), scratch, source, String(LARGE_FILE_BYTES), ...job.outputs];
  return !(await cluster.shell.ask('prepare', words, { input: writeTar(files), signal })).has(
    'gone',
  );
}
