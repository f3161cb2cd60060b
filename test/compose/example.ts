/** The arguments of `replab init` for the example, in a package that is installed at `root`. */
export function example(root: string, name: string, agent?: string): string {
  const folder = `${root}/examples/budworm`;
  return [
    `--name ${name} --scope 'Fit the models' --paper ${folder}/paper.md`,
    `--data ${folder}/data/counts.csv --agent command:${agent ?? `${folder}/scripted-agent`}`,
  ].join(' ');
}

/** Makes the agent `slow`: the example's, which first waits long enough to be stopped at work. */
export function makeSlowAgent(root: string): string {
  return `mkdir -p slow && cp -r ${root}/examples/budworm/scripted-agent slow/
    printf '#!/bin/sh\\nsleep 20\\nexec node "$(dirname "$0")/scripted-agent/main.mjs"\\n' > slow/run
    chmod +x slow/run`;
}

export const VERDICTS = ['replicated', 'replicated', 'replicated', 'not-replicated'];
