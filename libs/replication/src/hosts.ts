import type { Contact } from '@replab/contracts';

/** The state keeps this many. Each piece of work has its own list in its event. */
const MAX_HOSTS = 200;

/** One entry for each host, port and answer, in the order of their first contact. */
export function mergeHosts(known: readonly Contact[], more: readonly Contact[]): Contact[] {
  const merged = new Map<string, Contact>();
  for (const contact of [...known, ...more]) {
    const key = `${contact.host} ${contact.port} ${String(contact.allowed)}`;
    const connections = contact.connections + (merged.get(key)?.connections ?? 0);
    merged.set(key, { ...contact, connections });
  }
  return [...merged.values()].slice(0, MAX_HOSTS);
}
