import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { errorCode, Refusal } from '@replab/contracts';
import { z } from 'zod';

const Manifest = z.object({ version: z.string() });

export interface Binary {
  readonly path: string;
  readonly version: string;
}

/**
 * The native program in Claude Code's package for this processor. Install scripts do not run, so
 * the `claude` command of the main package is only a placeholder.
 */
export function findClaudeCode(from: string = import.meta.url): Binary {
  const name = `@anthropic-ai/claude-code-linux-${process.arch}`;
  // npm installs the build for the host's C library. Given both, take the session image's: glibc.
  const found = inPackage(name, 'claude', from) ?? inPackage(`${name}-musl`, 'claude', from);
  if (!found) throw notInstalled('Claude Code');
  return found;
}

/** The folder in Codex's package for this processor that holds `bin/codex` and its helpers. */
export function findCodex(from: string = import.meta.url): Binary {
  const platform = `linux-${process.arch}`;
  const target = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-musl`;
  const found = inPackage(`@openai/codex-${platform}`, join('vendor', target), from);
  if (!found) throw notInstalled('Codex');
  return { ...found, version: found.version.replace(`-${platform}`, '') };
}

function inPackage(name: string, file: string, from: string): Binary | undefined {
  try {
    const manifest = createRequire(from).resolve(`${name}/package.json`);
    const path = join(dirname(manifest), file);
    const { version } = Manifest.parse(JSON.parse(readFileSync(manifest, 'utf8')));
    return existsSync(path) ? { path, version } : undefined;
  } catch (error) {
    if (errorCode(error) !== 'MODULE_NOT_FOUND') throw error;
    return undefined;
  }
}

function notInstalled(program: string): Refusal {
  return new Refusal(
    'machine-lacks',
    `${program} is not installed for Linux on ${process.arch}.`,
    'Install replab again with `--include=optional` (in a checkout: `npm ci --include=optional --ignore-scripts`), on Linux with an x64 or arm64 processor, or choose another agent with --agent.',
  );
}
