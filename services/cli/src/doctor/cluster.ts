import { clusterName, type SlurmSettings } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { examineCluster, examineImage, type Survey } from '@replab/slurm-watcher';
import { check, lacking, ok, type Check, type Finding } from './check.ts';

const IN_SETTINGS = 'under [slurm] in replab.toml';

/** Whether jobs could be submitted. None is. */
export async function checkCluster(
  lab: Pick<Lab, 'home' | 'env' | 'settings'>,
  settings: SlurmSettings,
): Promise<Check[]> {
  let found: Survey;
  try {
    found = await examineCluster(settings, lab.env);
  } catch (error) {
    return [{ name: 'login', ...lacking(error) }];
  }
  const { image } = settings;
  const noAccounts: Finding = {
    status: 'warning',
    found: 'sacct does not answer, so jobs are charged by their own notes and what they ask for',
    fix: null,
  };
  return [
    { name: 'login', ...ok(`${clusterName(settings)}, with Slurm ${found.version}`) },
    { name: 'accounting', ...(found.hasAccounts ? ok('sacct answers') : noAccounts) },
    { name: 'partitions', ...partitions(settings, found) },
    { name: 'workdir', ...folder('workdir', found.workdir, found) },
    ...(found.scratch ? [{ name: 'scratch', ...folder('scratch', found.scratch, found) }] : []),
    ...(image
      ? [await check('image', () => imageFinding(lab, { ...settings, image }, found))]
      : []),
  ];
}

async function imageFinding(
  lab: Pick<Lab, 'home' | 'env' | 'settings'>,
  settings: SlurmSettings & { readonly image: string },
  { workdir }: Survey,
): Promise<Finding> {
  const seen = await examineImage(lab, settings, workdir);
  const found = seen.isThere
    ? `on the cluster, at ${seen.path}`
    : `${settings.image}, to be uploaded with the next job`;
  // A preamble may load it, and is for jobs alone to run.
  if (seen.hasApptainer || settings.preamble) return ok(found);
  const fix = `Unless the compute nodes have it, set preamble = "module load apptainer" ${IN_SETTINGS}.`;
  return { status: 'warning', found: `${found}, but the login node has no apptainer`, fix };
}

function partitions(
  { partitions: allowed, setup_partition }: SlurmSettings,
  survey: Survey,
): Finding {
  const offered = survey.partitions.map(({ name }) => name);
  const named = [...(allowed ?? []), ...(setup_partition ? [setup_partition] : [])];
  const unknown = named.filter((name) => !offered.includes(name));
  if (unknown.length === 0) return ok((allowed ?? offered).join(', '));
  const fix = `Choose from ${offered.join(', ')} ${IN_SETTINGS}.`;
  return { status: 'failed', found: `the cluster shows no ${unknown.join(' or ')}`, fix };
}

function folder(setting: string, path: string, { unwritable }: Survey): Finding {
  const fix = `Set ${setting} ${IN_SETTINGS} to a folder that you may write to.`;
  return unwritable.includes(path)
    ? { status: 'failed', found: `${path} cannot be written to`, fix }
    : ok(path);
}
