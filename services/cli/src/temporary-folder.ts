import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A git that is still at work there may add a file as the folder goes. */
const WHOLLY = { recursive: true, force: true, maxRetries: 3 };

/** Lends a private folder. It may come to hold restricted data by the gigabyte, so Ctrl-C removes it too. */
export async function withTemporaryFolder<Value>(
  prefix: string,
  use: (folder: string) => Promise<Value>,
): Promise<Value> {
  const folder = await mkdtemp(prefix);
  const onSignal = (signal: NodeJS.Signals) => {
    rmSync(folder, WHOLLY);
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    return await use(folder);
  } finally {
    await rm(folder, WHOLLY);
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
