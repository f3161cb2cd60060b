import { errorCode, explain, Refusal } from '@replab/contracts';
import { CommanderError } from 'commander';
import { Context } from './context.ts';
import { EXIT } from './exit-codes.ts';
import { buildProgram } from './program.ts';

/** Runs the command that this process was given, and sets its exit code. */
export async function runCommandLine(): Promise<void> {
  const context = new Context(process.env, process);
  // This stands if the work is left waiting for something that can never come.
  process.exitCode = EXIT.work;
  try {
    await (await buildProgram(context, process.argv[2])).parseAsync();
    process.exitCode = context.exitCode;
  } catch (error) {
    process.exitCode = complain(context, error);
  }
}

function complain({ err, env }: Context, error: unknown): number {
  // Commander has already said what was wrong, or shown the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.input;
  const label = err.style('red', 'error: ');
  if (env['REPLAB_DEBUG']) console.error(error);
  if (error instanceof Refusal) {
    err.print(err.hang(label, error.message), err.hang('', error.remedy));
    return EXIT[error.blame];
  }
  err.print(
    err.hang(label, explain(error)),
    'The log is safe. Set REPLAB_DEBUG=1 to see where this arose.',
  );
  return errorCode(error)?.match(/^E[A-Z]+$/) ? EXIT.machine : EXIT.work;
}
