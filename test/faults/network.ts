import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { locate } from '../support/machine.ts';
import { openNamespaces, type Namespaces } from './namespaces.ts';

const NOBODY = '02:00:00:00:00:ff';

export type Network = Awaited<ReturnType<typeof startNetwork>>;

/** A bridge in a namespace of its own, with no way out. A partition drops packets, and tells nobody. */
export async function startNetwork(names: string[]) {
  const hub = await openNamespaces('ip link add hub type bridge; ip link set hub up');
  const plugged = new Map<string, { namespaces: Namespaces; port: string }>();
  let ports = 0;
  const addressOf = (name: string) => `10.0.0.${names.indexOf(name) + 10}`;
  const cardOf = (name: string) => `02:00:00:00:00:${names.indexOf(name) + 10}`;
  // With neighbours that are fixed, a sender cannot learn from ARP that one has gone.
  const direct = (from: string, to: string[], card = cardOf) => {
    const lines = to.map(
      (name) => `neighbour replace ${addressOf(name)} lladdr ${card(name)} dev eth0`,
    );
    return plugged.get(from).namespaces.shell(`ip -batch - <<END\n${lines.join('\n')}\nEND`);
  };
  const directBothWays = (name: string, others: string[], card = cardOf) =>
    Promise.all([direct(name, others, card), ...others.map((one) => direct(one, [name], card))]);

  return {
    addressOf,
    close: hub.close,

    async plug(name: string, namespaces: Namespaces) {
      const port = `port${ports++}`;
      plugged.set(name, { namespaces, port });
      const pair = `${port} netns ${hub.pid} type veth peer eth0 address ${cardOf(name)} netns ${namespaces.pid}`;
      // From the hub's network, but among this machine's processes, whose ids name the two ends.
      await promisify(execFile)('nsenter', [
        `--target=${hub.pid}`,
        '--net',
        locate('ip'),
        'link',
        'add',
        ...pair.split(' '),
      ]);
      await hub.shell(`ip link set ${port} master hub up`);
      await namespaces.shell(
        `ip address add ${addressOf(name)}/24 dev eth0; ip link set eth0 up; ip link set lo up`,
      );
      await direct(
        name,
        names.filter((other) => other !== name),
      );
    },

    /** Cuts a host off from all, and gives the function that mends that. */
    async isolate(name: string) {
      const { port } = plugged.get(name);
      await hub.shell(`ip link set ${port} nomaster`);
      return () => hub.shell(`ip link set ${port} master hub`);
    },

    /** Cuts it off from some, while the rest still reach both sides. */
    async part(name: string, others: string[]) {
      await directBothWays(name, others, () => NOBODY);
      return () => directBothWays(name, others);
    },
  };
}
