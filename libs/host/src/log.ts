import { destination, pino, type Logger } from 'pino';

export type Log = Pick<Logger, 'info' | 'warn' | 'error' | 'child'>;

/** JSON lines, to standard error or appended to a file. Each is written at once, in case of a crash. */
export function openLog(file?: string): Log {
  const options = {
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino(options, destination({ dest: file ?? 2, sync: true }));
}
