import { errorCode, explain, Refusal } from '@replab/contracts';
import { CommanderError } from 'commander';
import { Context } from './context.ts';
import { EXIT } from './exit-codes.ts';
import { buildProgram } from './program.ts';

const context = new Context(process.env, process);

// The reader of the results has all it wants, as with `| head`. The log is safe at any moment.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : EXIT.work));
// Progress that nobody reads is no reason to stop the work.
process.stderr.on('error', () => undefined);

// The bundle is CommonJS, which has no top-level await.
void main();

async function main(): Promise<void> {
  // This stands if the work is left waiting for something that can never come.
  process.exitCode = EXIT.work;
  try {
    await (await buildProgram(context, process.argv[2])).parseAsync();
    process.exitCode = context.exitCode;
  } catch (error) {
    process.exitCode = complain(error);
  }
}

function complain(error: unknown): number {
  // Commander has already said what was wrong, or shown the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.input;
  const { err, env } = context;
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
