import { locate, skipping } from './machine.ts';

/** Why a suite must skip Apptainer here, which it also prints. `unpackImage` gives it an image. */
export function apptainerUnavailable(): string | undefined {
  const found = ['apptainer', 'singularity'].some((name) => locate(name, process.env['PATH']));
  const reason = 'apptainer is not on PATH (micromamba install -c conda-forge apptainer)';
  return skipping('Apptainer', found ? undefined : reason);
}
