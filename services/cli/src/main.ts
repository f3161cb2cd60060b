import { statusFromResident } from './embedded/status-request.ts';

// The reader of the results has all it wants, as with `| head`. The log is safe at any moment.
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) =>
  process.exit(code === 'EPIPE' ? 0 : 1),
);
// Progress that nobody reads is no reason to stop the work.
process.stderr.on('error', () => undefined);

// The bundle is CommonJS, which has no top-level await.
void statusFromResident(process.argv.slice(2), process.env, process.stdout).then(async (status) => {
  if (status === undefined) await (await import('./command-line.ts')).runCommandLine();
  else process.stdout.write(status);
});
