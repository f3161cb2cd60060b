import { Refusal } from '@replab/contracts';
import { findProgram } from '../find-program.ts';

/** The path of Apptainer, under its present name or its former one. */
export async function findApptainer(env: NodeJS.ProcessEnv): Promise<string> {
  const program = (await findProgram('apptainer', env)) ?? (await findProgram('singularity', env));
  if (program !== undefined) return program;
  throw new Refusal(
    'machine-lacks',
    'Neither apptainer nor singularity is on PATH.',
    'On a cluster, try `module load apptainer`. Elsewhere, install it with `micromamba install -c conda-forge apptainer`.',
  );
}
