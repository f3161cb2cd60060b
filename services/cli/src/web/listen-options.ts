import { InvalidArgumentError, type Command } from 'commander';
import { wholeNumber } from '../options.ts';

/** Adds the flags that say where the site listens. */
export function withListenOptions(command: Command): Command {
  return command
    .option('--port <port>', '7340 unless [web] says otherwise; 0 takes any free one', port)
    .option('--host <address>', 'to listen on; 127.0.0.1 unless [web] says otherwise', address);
}

function port(typed: string): number {
  const number = wholeNumber(0)(typed);
  if (number > 65_535) throw new InvalidArgumentError('Give a port up to 65535.');
  return number;
}

/** An unset variable must not open the site to every network. */
function address(typed: string): string {
  if (typed.trim() === '') throw new InvalidArgumentError('Give an address, such as 0.0.0.0.');
  return typed.trim();
}
