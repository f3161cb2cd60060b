import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { errorCode, Refusal } from '@replab/contracts';
import { z } from 'zod';

const Manifest = z.object({ version: z.string() });

/**
 * The native program in Claude Code's package for this processor. Install scripts do not run, so
 * the `claude` command of the main package is only a placeholder.
 */
export function findClaudeCode(from: string = import.meta.url): { path: string; version: string } {
  const resolver = createRequire(from);
  // npm installs the build for the host's C library. Given both, take the session image's: glibc.
  for (const libc of ['', '-musl']) {
    try {
      const manifest = resolver.resolve(
        `@anthropic-ai/claude-code-linux-${process.arch}${libc}/package.json`,
      );
      const path = join(dirname(manifest), 'claude');
      const { version } = Manifest.parse(JSON.parse(readFileSync(manifest, 'utf8')));
      if (existsSync(path)) return { path, version };
    } catch (error) {
      if (errorCode(error) !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  throw new Refusal(
    'machine-lacks',
    `Claude Code is not installed for Linux on ${process.arch}.`,
    "Run `npm ci --include=optional --ignore-scripts` in replab's folder, on Linux with an x64 or arm64 processor, or choose another agent with --agent.",
  );
}
