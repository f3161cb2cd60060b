import { Argument, type Command } from 'commander';
import type { Context } from '../context.ts';

const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

export function completion(program: Command, { out, home }: Context): void {
  program
    .command('completion')
    .description('print the script with which a shell completes commands, flags and names')
    .addArgument(new Argument('<shell>', 'the shell that will read it').choices(SHELLS))
    .action(async (shell: Shell) => {
      const { SCRIPTS } = await import('../completion/scripts.ts');
      out.print(SCRIPTS[shell]);
    });

  // Users keep those scripts in files, so every later release must answer them in this form.
  program
    .command('complete', { hidden: true })
    .argument('[words...]', 'what follows `replab`, up to the cursor')
    .action(async (words: string[]) => {
      const { answer } = await import('../completion/candidates.ts');
      const lines = answer(program, words, home.projects);
      if (lines.length > 0) out.print(...lines);
    });
}
