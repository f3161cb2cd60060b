/** Where a sandbox finds the pipes that carry its command's output to the lab. */
export const PIPES = { stdout: '/opt/replab/stdout', stderr: '/opt/replab/stderr' };

interface InitOptions {
  /** A limit on processes, for where no cgroup counts them. */
  readonly rlimit?: number | null;
  /** Runs after the command, with the runtime's own standard output. */
  readonly lastly?: string;
}

/**
 * Process 1 of every sandbox is a shell that runs this. It reaps orphans, reports a missing command
 * or a signal as shells do, and by exiting makes the kernel kill whatever is left. Its own remarks,
 * such as "Killed", and the runtime's are kept out of the command's output.
 */
export function initScript({ rlimit, lastly = ':' }: InitOptions): string {
  return [
    `exec 8> ${PIPES.stdout} 9> ${PIPES.stderr} < /dev/null 2> /dev/null`,
    // Set from inside, it counts only this sandbox's processes. dash has its own letter for it.
    ...(rlimit ? [`ulimit -u ${rlimit} || ulimit -p ${rlimit}`] : []),
    '(exec "$@" >&8 2>&9 8>&- 9>&-)',
    `status=$?; ${lastly}; exit $status`,
  ].join('; ');
}
