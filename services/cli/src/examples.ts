import type { Command } from 'commander';

/** By command, what follows `replab COMMAND` in each example. */
const EXAMPLES: Partial<Record<string, readonly string[]>> = {
  demo: [''],
  init: [
    '--paper paper.pdf --scope "Reproduce Table 2" --name smith-2024',
    '--paper paper.pdf --scope "Figure 3" --data survey.csv --cost-budget 40',
  ],
  run: ['smith-2024', 'smith-2024 --daemon'],
  status: ['smith-2024', 'smith-2024 --watch', 'smith-2024 --at 12 --json'],
  logs: ['smith-2024 --follow', 'smith-2024 --role reviewer --full'],
  trail: ['smith-2024', 'smith-2024 --claim beta-logit'],
  approve: ['smith-2024 --phase plan', 'smith-2024 --phase help -m "Use the 2019 wave."'],
  reject: ['smith-2024 --phase plan -m "Table 3 is missing."'],
  comment: ['smith-2024 "Please also check Table 3."'],
  budget: ['smith-2024 --token-budget 1.5M', 'smith-2024 --compute-budget "80 GPU-hours"'],
  pause: ['smith-2024'],
  resume: ['smith-2024'],
  cancel: ['smith-2024 -m "The paper was retracted."'],
  fork: ['smith-2024 --at 12 --name smith-codex --agent codex'],
  export: ['smith-2024 -o smith.zip', 'smith-2024 -o open.zip --public --withhold results/rows'],
  verify: ['smith.zip', 'smith.zip --rerun'],
  import: ['smith.zip --name smith-copy'],
  link: ['smith-2024 my-lab/replications#12', 'smith-2024 --remove'],
  serve: ['', '--port 8080'],
  'token add': ['Ada'],
  'token list': [''],
  'token revoke': ['Ada'],
  public: ['smith-2024 --withhold results/per-patient.csv', '--audit paper.md'],
  private: ['smith-2024'],
  publish: ['site --url https://my-lab.example/replications/'],
  subscribe: ['my-tool --type checkpoint.opened --from now', 'my-tool --catch-up'],
  'subscribers list': [''],
  'subscribers remove': ['my-tool'],
  'webhooks list': [''],
  'webhooks test': ['team'],
  'webhooks skip': ['team'],
  schemas: ['schemas'],
  audit: ['paper.md', 'paper.md --write-manifest', 'submissions/ --csv verdicts.csv --every 7d'],
  audits: ['', 'paper.md'],
  'bench run': [
    'tasks.json --capsules capsules --level hard --cost-budget 4',
    'tasks.json --capsules capsules --level easy --agent command:my-agent',
  ],
  'bench grade': ['tasks.json --reports out', 'tasks-hard-1 --rule lenient'],
  'bench compare': ['tasks-easy-1 tasks-hard-1', 'weekly --from 2026-03-01 --to 2026-04-01'],
  'bench list': [''],
  'bench logs': ['tasks-hard-1 --task germination'],
  'bench schedule': ['tasks-hard-1 7d'],
  'bench cancel': ['tasks-hard-1'],
  'bench add': ['smith-2024 --tasks tasks.json'],
  'deploy init': ['lab --server a.example --server b.example --server c.example'],
  'deploy compose': ['lab', 'lab --nats-port 5222 --webhook team'],
  'deploy streams': ['--replicas 3'],
  'key show': ['', '--role auditor'],
  'key list': [''],
  'key enrol': ['ada ed25519:KEY'],
  'key revoke': ['ada'],
  health: ['', '--json'],
  doctor: ['', '--json'],
  'image build': ['', '--slim --builder podman'],
  list: ['', '--json'],
  search: ['budworm phenology', '--result not-replicated --tag economics'],
  lessons: ['', '--all'],
  'lessons accept': ['3f9a', '3f9a --text "Make results/ before writing to it." --role ra'],
  'lessons reject': ['77c1 b02e'],
  'lessons retire': ['3f9a'],
  events: ['smith-2024 --type checkpoint --from yesterday', 'smith-2024 --follow --json'],
  rebuild: ['smith-2024', '--catalog'],
  up: [''],
  down: [''],
  service: ['session-runner'],
  completion: [
    'bash > ~/.local/share/bash-completion/completions/replab',
    'zsh > ~/.zfunc/_replab',
    'fish > ~/.config/fish/completions/replab.fish',
  ],
  backup: ['lab.backup'],
  restore: ['lab.backup'],
  collect: ['--dry-run', ''],
};

/** The program's own help shows the way to a first result. */
const FIRST_STEPS = ['demo', 'init', 'run', 'approve'];

/** The end of a command's help. One that has commands under it shows the first example of each. */
export function examplesSection(command: Command): string {
  const path = pathOf(command);
  const under = command.parent ? command.commands.map(pathOf) : FIRST_STEPS;
  const lines = [...linesOf(path), ...under.flatMap((child) => linesOf(child).slice(0, 1))];
  return ['', 'Examples:', ...lines].join('\n');
}

function linesOf(path: string): string[] {
  return (EXAMPLES[path] ?? []).map((rest) => `  replab ${path} ${rest}`.trimEnd());
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}`.trimStart() : '';
}
