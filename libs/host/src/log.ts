import { destination, pino, type Logger } from 'pino';

export type Log = Pick<Logger, 'info' | 'warn' | 'error' | 'child'>;

/** JSON lines, to standard error or appended to a file. Each is written at once, in case of a crash. */
export function openLog(file?: string): Log {
  const options = {
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }), log: withProject },
  };
  return pino(options, destination({ dest: file ?? 2, sync: true }));
}

/** One member finds a project's lines, whatever kind of history it is. */
function withProject(line: Record<string, unknown>): Record<string, unknown> {
  return {
    project: line['replication'] ?? line['audit'] ?? line['bench'] ?? line['only'],
    ...line,
  };
}
