import { z } from 'zod';
import { choice } from './fields.ts';

/** The settings under [sandbox] that say what a sandbox may reach. */
export const NETWORK_SETTINGS = {
  network: choice(['proxy', 'none', 'direct'], 'proxy'),
  allow_hosts: z.array(z.string()).default([]),
};

/** Keys of nested tables, to offer in place of a misspelt one. */
export const NESTED_NETWORK_KEYS: readonly string[] = [];
