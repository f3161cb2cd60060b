import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Home, Lab } from '@replab/host';
import { kill, launch, locate, locateNewer } from '../../support/nats.ts';
import { run, secondsOf } from './measure.ts';

export const REPLAB = fileURLToPath(
  new URL('../../../services/cli/bin/replab.js', import.meta.url),
);
/** Not `maxRSS`, which begins at the size of the process that forked. */
const PEAK_PROBE = String.raw`const fs = require('fs');
process.on('exit', () => fs.writeFileSync(process.env.PEAK_FILE, /VmHWM:\s+(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]))`;

export const NATS = locateNewer() ?? locate();

/** One run's folder, with the labs in it and whatever has to be stopped at the end. */
export class Site {
  readonly folder = mkdtempSync(join(tmpdir(), 'replab-benchmark-'));
  /** None of this shell's variables: some slow every start of Node, which would flatter the lab. */
  readonly env = { PATH: `${this.folder}/bin:${process.env['PATH']}`, HOME: this.folder };
  private readonly stops: (() => unknown)[] = [];

  constructor(readonly scale: number) {
    mkdirSync(join(this.folder, 'bin'));
    symlinkSync(NATS, join(this.folder, 'bin', 'nats-server'));
    writeFileSync(join(this.folder, 'peak.cjs'), PEAK_PROBE);
  }

  /** A size as the docs give it, at this run's scale. */
  size(full: number): number {
    return Math.max(Math.round(full * this.scale), 2);
  }

  defer(stop: () => unknown): void {
    this.stops.unshift(stop);
  }

  async close({ keep = false } = {}): Promise<void> {
    for (const stop of this.stops.splice(0)) await stop();
    if (!keep) rmSync(this.folder, { recursive: true, force: true });
  }

  /** A new embedded lab. */
  home(settings = '[sandbox]\nruntime = "bubblewrap"', more = {}) {
    const root = mkdtempSync(join(this.folder, 'home-'));
    writeFileSync(join(root, 'replab.toml'), `${settings}\n[documents]\npdf = false\n`);
    const none = `unix://${root}/none`;
    const env = {
      ...this.env,
      REPLAB_HOME: root,
      DOCKER_HOST: none,
      CONTAINER_HOST: none,
      ...more,
    };
    const options = { cwd: this.folder, env, maxBuffer: 2 ** 30 };
    const replab = async (...words: string[]) =>
      (await run(process.execPath, [REPLAB, ...words], options)).stdout;
    this.defer(() => replab('down'));

    /** How long a command takes, and the most memory that its own process holds. */
    async function cost(...words: string[]) {
      const PEAK_FILE = join(root, 'peak');
      const probed = ['--require', '../peak.cjs', REPLAB, ...words];
      const seconds = await secondsOf(() =>
        run(process.execPath, probed, { ...options, cwd: root, env: { ...env, PEAK_FILE } }),
      );
      return { seconds, megabytes: Number(readFileSync(PEAK_FILE, 'utf8')) / 1024 };
    }

    /** Lends the lab on a server of this process's own, while no command runs. Filling one needs no `sync`. */
    async function open<Value>(
      use: (lab: Lab, url: string) => Promise<Value>,
      { sync = false } = {},
    ) {
      const home = new Home(env);
      const store = JSON.stringify(join(await home.privateFolder('server'), 'store'));
      const config = join(root, 'server.conf');
      const stream = `store_dir: ${store}${sync ? ', sync_interval: always' : ''}`;
      writeFileSync(config, `host: 127.0.0.1\nport: -1\njetstream { ${stream} }\n`);
      const { server, port } = await launch(['--config', config], NATS);
      const url = `nats://127.0.0.1:${port}`;
      const lab = await Lab.open(home, env, { url, reconnect: false, storeFolder: root });
      try {
        return await use(lab, url);
      } finally {
        await lab.close();
        // After a kill, the next server would first check every block.
        await new Promise((resolve) => server.once('close', resolve).kill('SIGINT'));
        await kill(server);
      }
    }
    return { root, env, replab, cost, open };
  }
}

export type BenchmarkHome = ReturnType<Site['home']>;
