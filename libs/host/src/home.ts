import { mkdir, readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import {
  encodeText,
  errorCode,
  explain,
  parseSettings,
  Refusal,
  type Settings,
} from '@replab/contracts';
import type { SandboxOptions } from '@replab/sandbox';
import { digestOf } from '@replab/workspace';
import { homeRoot } from './home-root.ts';

/** The folder in which a lab keeps its settings, its projects and its own files. */
export class Home {
  readonly root: string;
  /** Tells this folder from the other homes that may share a NATS server or a Docker daemon. */
  readonly tag: string;

  constructor(env: NodeJS.ProcessEnv) {
    this.root = homeRoot(env);
    this.tag = digestOf(encodeText(`${hostname()}:${this.root}`)).slice(0, 12);
  }

  get projects(): string {
    return join(this.root, 'projects');
  }

  project(name: string): string {
    return join(this.projects, name);
  }

  /** A folder under `lab/`, made if need be. Only its owner can enter: keys and secrets lie there. */
  async privateFolder(...names: string[]): Promise<string> {
    const folder = join(this.root, 'lab', ...names);
    try {
      await mkdir(this.root, { recursive: true });
      await mkdir(folder, { recursive: true, mode: 0o700 });
      return folder;
    } catch (cause) {
      throw new Refusal(
        'machine-lacks',
        `Cannot use ${this.root} as the lab's folder (${explain(cause)}).`,
        'Set REPLAB_HOME to a folder that you may write to.',
        { cause },
      );
    }
  }

  async sandboxOptions({ sandbox }: Settings, env: NodeJS.ProcessEnv): Promise<SandboxOptions> {
    const [scratch, images] = [
      await this.privateFolder('sandboxes'),
      await this.privateFolder('images'),
    ];
    return { settings: sandbox, lab: this.tag, scratch, images, env };
  }

  async settings(): Promise<Settings> {
    const file = join(this.root, 'replab.toml');
    const bytes = await readFile(file).catch((cause: unknown) => {
      if (['ENOENT', 'ENOTDIR'].includes(errorCode(cause) ?? '')) return undefined;
      const message = `Cannot read ${file} (${explain(cause)}).`;
      throw new Refusal('bad-settings', message, 'Make it a readable file, or remove it.');
    });
    return parseSettings(bytes, file);
  }
}
