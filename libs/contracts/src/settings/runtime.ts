import { z } from 'zod';
import { choice } from './fields.ts';

/** The settings under [sandbox] that say what runs a sandbox, and within which limits. */
export const RUNTIME_SETTINGS = {
  runtime: choice(['auto', 'docker', 'podman', 'apptainer', 'bubblewrap'], 'auto'),
  image: z.string().min(1).default('replab-session:latest'),
};
