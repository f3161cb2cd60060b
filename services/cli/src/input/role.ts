import { nearest, oneLine, Refusal, Role } from '@replab/contracts';

/** A role as people name it. */
export function roleFrom(typed: string): Role {
  const word = typed
    .trim()
    .toLowerCase()
    .replace(/^(research[-_ ])?assistant$/, 'ra');
  const role = Role.safeParse(word).data;
  if (role) return role;
  const meant = nearest(word, Role.options);
  throw new Refusal(
    'bad-usage',
    `"${oneLine(typed, 80)}" is not a role${meant ? ` (did you mean "${meant}"?)` : ''}.`,
    `The roles are ${Role.options.join(', ')}.`,
  );
}
