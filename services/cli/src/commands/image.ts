import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { formatBytes, type Settings } from '@replab/contracts';
import { untilStopped } from '@replab/host';
import type { BuilderName } from '@replab/sandbox';
import { Option, type Command } from 'commander';
import type { Context } from '../context.ts';
import { exitCodeForSignal } from '../exit-codes.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import { BuildProgress } from '../views/build-progress.ts';

const RECIPE = fileURLToPath(new URL('../../../../images/session', import.meta.url));
const MANIFEST = new URL('../../../../package.json', import.meta.url);
const BUILDERS = ['docker', 'podman', 'apptainer'] satisfies BuilderName[];

interface BuildOptions extends JsonOption {
  readonly slim?: boolean;
  readonly base?: string;
  readonly runtime?: Settings['sandbox']['runtime'];
  readonly builder?: BuilderName;
  readonly tag?: string;
  readonly recipe?: string;
  readonly hostNetwork?: boolean;
}

export function image(program: Command, context: Context): void {
  const runtime = new Option('--runtime <name>', 'what will run it, if not that of the settings');
  const builder = new Option('--builder <name>', 'what builds it, if not the first that is found');
  program
    .command('image')
    .description('build the system that sessions run in')
    .command('build')
    .description('build the session image with Docker, Podman or Apptainer')
    .option('--slim', 'leave out PyTorch and transformers')
    .option('--base <image|folder|tarball>', 'start from this, not from Ubuntu 24.04')
    .addOption(runtime.choices(['auto', ...BUILDERS, 'bubblewrap']))
    .addOption(builder.choices(BUILDERS))
    .option('--tag <name>', "the image's name, if not that of the settings")
    .option('--recipe <folder>', 'a changed copy of images/session')
    .option('--host-network', "let the build use this machine's network, not the engine's")
    .addOption(jsonOption())
    .action(async (options: BuildOptions) => {
      const signal = await untilStopped(undefined, (stop) =>
        build(context, options, stop).catch((error: unknown) => {
          if (!stop.aborted) throw error;
        }),
      );
      if (!signal) return;
      context.err.print('Stopped. Sessions go on with the image that they had.');
      context.exitCode = exitCodeForSignal(signal);
    });
}

async function build(context: Context, options: BuildOptions, signal: AbortSignal): Promise<void> {
  const { home, env, out, err } = context;
  const { sandbox: settings } = await home.settings();
  const name = options.tag?.trim() ?? settings.image;
  const variant = options.slim ? 'slim' : 'full';
  const { buildImage } = await import('@replab/sandbox');

  const progress = new BuildProgress(err, `the ${variant} image ${name}`);
  const built = await buildImage({
    settings: { ...settings, image: name, runtime: options.runtime ?? settings.runtime },
    env,
    images: await home.privateFolder('images'),
    recipe: resolve(options.recipe ?? RECIPE),
    variables: { VARIANT: variant, CLAUDE_CODE_VERSION: await claudeCodeVersion() },
    base: options.base,
    builder: options.builder,
    hostNetwork: options.hostNetwork ?? false,
    listener: progress,
    signal,
  }).finally(() => progress.stop());
  const seconds = progress.finish();

  if (options.json) out.json({ name, variant, ...built, seconds });
  else out.print(`Built ${name} (${formatBytes(built.bytes)}): ${built.digest}`);
  if (name !== settings.image) {
    context.notice(`To use it, set image = "${name}" under [sandbox] in replab.toml.`);
  }
}

async function claudeCodeVersion(): Promise<string> {
  const { dependencies } = JSON.parse(await readFile(MANIFEST, 'utf8')) as {
    dependencies: Record<'@anthropic-ai/claude-code', string>;
  };
  return dependencies['@anthropic-ai/claude-code'];
}
