import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { openNamespaces, type Namespaces } from './namespaces.ts';
import type { Network } from './network.ts';

/** Where each host has its own disk. The others' lie under this machine's /tmp, which that hides. */
export const DISK = '/tmp';

const BOOT = `hostname "$1"; disk=$2; shift 2
for program; do
  case $program in ${DISK}/*)
    mkdir -p "$disk\${program#${DISK}}"; mount --bind -o ro "$program" "$disk\${program#${DISK}}"
  esac
done
mount --rbind "$disk" ${DISK}
for folder in /run /dev/shm; do mount -t tmpfs tmpfs $folder; done
mount -t sysfs sysfs /sys
mount -o remount,bind,ro /`;

/** A machine on the network. It reads this one's system and the `programs` folders, and writes only to its disk. */
export class Host {
  readonly address: string;
  isUp = false;
  private namespaces: Namespaces | undefined;

  constructor(
    readonly name: string,
    private readonly disk: string,
    private readonly network: Network,
    private readonly programs: string[],
  ) {
    this.address = network.addressOf(name);
    mkdirSync(disk);
    chmodSync(disk, 0o1777);
  }

  async boot() {
    const programs = this.programs.map((folder) => realpathSync(folder));
    this.namespaces = await openNamespaces(BOOT, this.name, this.disk, ...programs);
    await this.network.plug(this.name, this.namespaces);
    this.isUp = true;
  }

  /** Every process ends at once. The disk stays. */
  async halt() {
    this.isUp = false;
    await this.namespaces?.close();
  }

  /** A path on its disk, as the test reaches it. */
  at(...path: string[]) {
    return join(this.disk, ...path);
  }

  write(path: string, content: string | Buffer, mode = 0o644) {
    mkdirSync(dirname(this.at(path)), { recursive: true });
    writeFileSync(this.at(path), content, { mode });
  }

  spawn(...words: Parameters<Namespaces['spawn']>) {
    return this.namespaces.spawn(...words);
  }

  shell(commands: string) {
    return this.namespaces.shell(commands);
  }

  async run(words: string[], env = {}) {
    const child = this.spawn(words, { env });
    const said = [text(child.stdout), text(child.stderr), once(child, 'close')] as const;
    const [out, err, [code]] = await Promise.all(said);
    return { code, out, err };
  }

  /** All but the two that hold the namespaces, with their ids as the host knows them. */
  processes() {
    const proc = `/proc/${this.namespaces.pid}/root/proc`;
    return readdirSync(proc).flatMap((entry) => {
      try {
        const stat = readFileSync(join(proc, entry, 'stat'), 'utf8');
        const [, pid, program, parent] = /^(\d+) \((.*)\) \S (\d+)/s.exec(stat);
        const words = readFileSync(join(proc, entry, 'cmdline'), 'utf8');
        const isHolder = pid === '1' || words === 'sleep\0infinity\0';
        return isHolder ? [] : [{ pid: Number(pid), parent: Number(parent), program }];
      } catch {
        // It is no process, or has just ended.
        return [];
      }
    });
  }
}
