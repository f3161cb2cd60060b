import { setFlagsFromString } from 'node:v8';

/** Less work than this makes too little garbage to be worth the extra collections. */
const MUCH_WORK_MS = 500;

/**
 * Moving many files makes much garbage, and where memory is plenty V8 lets the heap grow to four
 * times what is in use before it collects any. A runner shares its host with the sessions.
 */
export async function mindingGarbage<Value>(work: () => Promise<Value>): Promise<Value> {
  const timer = setTimeout(collectEarly, MUCH_WORK_MS);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
  }
}

function collectEarly(): void {
  setFlagsFromString('--heap-growing-percent=25');
  if (!process.listeners('exit').includes(restoreFlag))
    process.prependListener('exit', restoreFlag);
}

/** The command saves its compiled code as it exits, which serves only under the flags of a start. */
function restoreFlag(): void {
  setFlagsFromString('--heap-growing-percent=0');
}
