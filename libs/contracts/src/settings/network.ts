import { z } from 'zod';
import { choice } from './fields.ts';

export const MIRROR_NAMES = ['pypi', 'npm', 'conda', 'cran', 'huggingface'] as const;
export type MirrorName = (typeof MIRROR_NAMES)[number];

/** Left out, it is what the lab's own environment says. The sandbox library reads both. */
const siteText = z.string().trim().optional();

/** The settings under [sandbox] that say what a sandbox may reach. */
export const NETWORK_SETTINGS = {
  network: choice(['proxy', 'none', 'direct'], 'proxy'),
  allow_hosts: z.array(z.string()).default([]),
  proxy: siteText,
  no_proxy: z
    .preprocess((typed) => (typeof typed === 'string' ? [typed] : typed), z.array(z.string()))
    .optional(),
  ca_bundle: siteText,
  mirrors: z
    .strictObject({
      pypi: siteText,
      npm: siteText,
      conda: siteText,
      cran: siteText,
      huggingface: siteText,
    } satisfies Record<MirrorName, unknown>)
    .prefault({}),
};
