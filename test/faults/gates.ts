import { closeSync, constants, openSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { shellAgent } from '../support/agent.ts';
import type { Host } from './host.ts';

const waitAt = (gate: string) => `mkfifo ${gate}; read ticket <>${gate}; rm ${gate}`;

/**
 * Each session and each run of reproduce.sh waits at a named pipe until the test lets it through, so
 * that work is in flight for as long as a fault needs. A session signs its result with its ticket.
 */
export const AGENT = shellAgent({
  '*': `${waitAt('/session/gate')}
    echo "$ticket" | put "$own/tickets/$ticket"
    usual
    sed -i "s/\\"summary\\": \\"/&$ticket /" /session/outcome.json
    if [ "$REPLAB_STEP" = execute ]; then sed -i '1i ${waitAt('gate')}' reproduce.sh; fi`,
});

export type Gate = ReturnType<typeof gatesOn>[number];

export const ticketOf = (name: string, start: number) => `${name}@${start}`;

/** Where work waits on a host. `start` is the number of the event by which the host claimed it. */
export function gatesOn(host: Host) {
  return ['sessions', 'work'].flatMap((area) =>
    pipesIn(host.at('home', 'lab', area)).flatMap((pipe) => {
      const [folder, name, start] = /^.*\/lab\/\w+\/[^./]+\.([^./]+)\.[^/]+-(\d+)(?=\/)/.exec(pipe);
      const ticket = ticketOf(name, Number(start));
      const open = () => tell(pipe, `${ticket}\n`);
      return tell(pipe, '') ? [{ host, name, start: Number(start), ticket, folder, open }] : [];
    }),
  );
}

function pipesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFIFO())
      .map((entry) => join(entry.parentPath, entry.name));
  } catch {
    // It is not there yet, or part of it has just gone.
    return [];
  }
}

/** False if nobody listens there any more. */
function tell(pipe: string, text: string) {
  try {
    const descriptor = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    if (text) writeSync(descriptor, text);
    closeSync(descriptor);
    return true;
  } catch {
    return false;
  }
}
