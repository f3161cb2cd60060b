import { Refusal, type Settings } from '@replab/contracts';
import { connectEngine } from '../runtimes/connect-engine.ts';
import { findApptainer } from '../runtimes/find-apptainer.ts';
import { apptainerBuilder } from './apptainer-builder.ts';
import { BUILDERS, type Builder, type BuilderName } from './builder.ts';
import { engineBuilder } from './engine-builder.ts';

/** An engine runs only what is in its own store. Any builder can make a folder for the others. */
export async function chooseBuilder(
  runtime: Settings['sandbox']['runtime'],
  wanted: BuilderName | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Builder> {
  const engine = runtime === 'docker' || runtime === 'podman' ? runtime : undefined;
  if (engine && wanted && wanted !== engine) {
    throw new Refusal(
      'bad-usage',
      `The runtime is ${engine}, which cannot see an image that ${wanted} builds.`,
      `Leave out --builder, or add --runtime ${wanted}.`,
    );
  }
  const only = engine ?? wanted;
  if (only) return openBuilder(only, env);

  const reasons = [];
  for (const name of BUILDERS) {
    try {
      return await openBuilder(name, env);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reasons.push(error.message);
    }
  }
  throw new Refusal(
    'machine-lacks',
    ['Building an image needs Docker, Podman or Apptainer.', ...reasons].join('\n'),
    'Install one with `sudo apt-get install podman uidmap`, or see in `replab doctor` how to mend yours. On a cluster, try `module load apptainer`.',
  );
}

async function openBuilder(name: BuilderName, env: NodeJS.ProcessEnv): Promise<Builder> {
  return name === 'apptainer'
    ? apptainerBuilder(await findApptainer(env), env)
    : engineBuilder(await connectEngine(name, env));
}
