import { mkdir, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { LAYOUT, shellWord, type Blobs, type Claim, type Tree } from '@replab/contracts';
import { scriptHead } from '@replab/host';
import type { Replication } from '@replab/replication';
import { SCRIPT_HEAD_BYTES, scriptCommand } from '@replab/sandbox';
import { checkout } from '@replab/workspace';
import { resultOf } from './claim-questions.ts';
import { chooseFiles } from './project-files.ts';

const EMPTIED = 'The text of this file is left out, because it may give results away.\n';

/**
 * Writes a replication as a capsule with an empty results/. The project keeps its layout, so that its
 * scripts find their files. `asked` are the claims that have questions.
 */
export async function writeCapsule(
  blobs: Blobs,
  state: Replication,
  { folder, asked, image }: { folder: string; asked: readonly Claim[]; image: string },
) {
  const { files, emptied, dropped, humanData } = await chooseFiles(blobs, state);
  await checkout(blobs, files, folder);

  const scripts = [LAYOUT.setup, LAYOUT.reproduce].filter((script) => files.has(script));
  const strays = [...new Set(asked.map(({ output }) => output))].filter(
    (output) => !output.startsWith('results/'),
  );
  const commands = await Promise.all(scripts.map((script) => commandFor(blobs, files, script)));
  const copies = strays.flatMap((output) => [
    ['mkdir', '-p', posix.dirname(inResults(output))],
    ['cp', '--', output, inResults(output)],
  ]);
  const own = {
    ...Object.fromEntries(emptied.map((path) => [path, EMPTIED])),
    'code/run': runScript([...commands, ...copies]),
    'environment/Dockerfile': `# The image that \`replab image build\` makes. setup.sh, if there is one, adds to it.\nFROM ${image}\n`,
    'REPRODUCING.md': reproducing(`replab-capsule-${state.id}`),
  };
  for (const name of ['data', 'results']) await mkdir(join(folder, name), { recursive: true });
  for (const [path, text] of Object.entries(own)) {
    await mkdir(join(folder, posix.dirname(path)), { recursive: true });
    const mode = path === 'code/run' ? 0o755 : 0o644;
    await writeFile(join(folder, path), text, { flag: 'wx', mode });
  }
  const prompt = [
    `In the capsule's top folder, run ${scripts.join(' and then ')}, with REPLAB_SEED=1.`,
    ...strays.map((output) => `Copy ${output} to ${inResults(output)}.`),
  ].join(' ');
  return { prompt, humanData, withheld: [...dropped, ...emptied] };
}

function inResults(output: string): string {
  return `results/${resultOf({ output })}`;
}

async function commandFor(blobs: Blobs, files: Tree, script: string): Promise<string[]> {
  const head = await scriptHead(blobs, files, script);
  return head ? scriptCommand(script, head.subarray(0, SCRIPT_HEAD_BYTES)) : [`./${script}`];
}

function runScript(commands: readonly string[][]): string {
  return `#!/usr/bin/env bash
set -eu

cd "$(dirname "$0")/.."
# Where code/ is mounted on its own, the whole capsule is in /workspace.
[ -e ${LAYOUT.reproduce} ] || cd /workspace
export REPLAB_SEED="\${REPLAB_SEED:-1}" REPLAB_SCRATCH="\${REPLAB_SCRATCH:-$(mktemp -d)}"

${commands.map((words) => words.map(shellWord).join(' ')).join('\n')}
`;
}

function reproducing(tag: string): string {
  return `# Reproducing

Build replab's image with \`replab image build\`. Then, in this folder, with Docker:

\`\`\`sh
docker build --tag ${tag} environment
docker run --rm --volume "$PWD":/workspace --workdir /workspace/code \\
  ${tag} bash run
\`\`\`
`;
}
