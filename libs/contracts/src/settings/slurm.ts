import { z } from 'zod';
import { choice, minutes, numeric } from './fields.ts';

const line = z
  .string()
  .trim()
  .regex(/^\P{Cc}+$/u, 'expected one line of text');

/** `ssh` would take a name that starts with a dash for an option. */
const word = z
  .string()
  .trim()
  .regex(/^[^-\s\p{Cc}][^\s\p{Cc}]*$/u, 'expected one word, with no dash in front');

/** A list, or one text with commas between the items. */
const words = z.preprocess(
  (typed) => (typeof typed === 'string' ? typed.split(',') : typed),
  z.array(word).min(1),
);

/** Lines of shell, in one text or in a list. Pasted from a site's manual, they may have no-break spaces. */
const shellText = z
  .union([z.string(), z.array(z.string())], 'expected text, or a list of lines')
  .transform((typed) => [typed].flat().join('\n').replaceAll('\u00A0', ' '))
  .default('');

const SbatchOption = line
  .regex(/^--\w/, 'write each like "--qos=normal"')
  .refine(
    (option) =>
      !/^--(gres(=|$)|gpus|array|nodes|ntasks|exclusive|time(=|$)|partition|job-name|output)/.test(
        option,
      ),
    "that is each job's own to ask for, or the lab's, so that the budget can count it",
  )
  .refine(
    (option) => !option.startsWith('--cluster'),
    'choose the cluster for all commands, with login_preamble = "export SLURM_CLUSTERS=NAME"',
  );

const SLURM_KEYS = {
  host: word.refine((host) => !host.includes('@'), 'put the name before the @ in `user`'),
  /** What is left out of these four is as OpenSSH has it, so that `ssh_config` can fill it in. */
  port: numeric(z.number().int().min(1).max(65535)).optional(),
  user: word.optional(),
  identity_file: line.optional(),
  known_hosts: line.optional(),
  ssh: choice(['builtin', 'system'], 'builtin'),
  ssh_options: z.array(line).default([]),

  workdir: line.default('replab'),
  scratch: line.optional(),
  poll_seconds: numeric(z.number().positive().max(86_400)).default(60),

  partitions: words.optional(),
  account: word.optional(),
  sbatch_options: z.array(SbatchOption).default([]),
  preamble: shellText,
  login_preamble: shellText,
  image: line.optional(),
  notes: z.string().max(4000).default(''),

  setup: choice(['job', 'login-node'], 'job'),
  setup_partition: word.optional(),
  setup_minutes: minutes(120),

  assistant_submits: z.boolean().default(false),
};

/** The table [slurm]: how to reach a cluster, and the site's rules for jobs on it. */
export const SlurmSettings = z
  .strictObject(SLURM_KEYS)
  .refine(({ ssh, ssh_options }) => ssh === 'system' || ssh_options.length === 0, {
    path: ['ssh_options'],
    error: 'only the system\'s ssh takes these, so set ssh = "system"',
  })
  .refine(({ assistant_submits, identity_file }) => !assistant_submits || identity_file, {
    path: ['assistant_submits'],
    error: 'it hands a key to the Assistant, so name that key with identity_file',
  })
  .refine(({ assistant_submits, ssh }) => !assistant_submits || ssh === 'builtin', {
    path: ['assistant_submits'],
    error:
      'the Assistant connects straight to the host, with no jump host, control socket or ssh_config, so set ssh = "builtin" or turn this off',
  });
export type SlurmSettings = z.infer<typeof SlurmSettings>;

/** "me@login.cluster.example:2222", as events and messages name the cluster. */
export function clusterName({ user, host, port = 22 }: SlurmSettings): string {
  return `${user ? `${user}@` : ''}${host}${port === 22 ? '' : `:${port}`}`;
}
