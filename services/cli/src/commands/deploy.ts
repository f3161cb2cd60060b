import { plural, Refusal } from '@replab/contracts';
import { provideStreams } from '@replab/eventlog';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import type { DeployRequest } from '../deploy/plan.ts';
import type { ComposeRequest } from '../deploy/write-compose.ts';
import { jsonOption, repeatable, wholeNumber, type JsonOption } from '../options.ts';

export function deploy(program: Command, { out, remote }: Context): void {
  const group = program
    .command('deploy')
    .description('set up a lab that several hosts share, or one in containers');

  group
    .command('init')
    .description("write certificates, the servers' settings and an env file for each role")
    .argument('<folder>')
    .requiredOption('--server <host[:port]>', 'one, or three; may be repeated', repeatable)
    .option('--installed-at <folder>', 'where the files will lie on each host (default: <folder>)')
    .option('--store <folder>', 'where servers keep their data (default: beside their settings)')
    .option('--nats-version <version>', "the servers', if it is before 2.10")
    .option('--subscriber <name>', 'give it a user of its own; may be repeated', repeatable)
    .option('--webhook <name>', 'keep its consumer for the notifier; may be repeated', repeatable)
    .addOption(jsonOption())
    .action(async (folder: string, options: DeployRequest & JsonOption) => {
      const { writeDeployment } = await import('../deploy/write-deployment.ts');
      const written = await writeDeployment(folder, options);
      const { servers, roles } = written;
      if (options.json) out.json(written);
      else {
        out.print(
          `Wrote the files of ${plural(servers.length, 'server')} and ${plural(Object.keys(roles).length, 'role')} to ${written.folder}.`,
          '',
          'Start each server on its host:',
          ...servers.map(({ address, config }) => `  nats-server -c ${config}  # ${address}`),
          'Then, with the variables of admin.env:',
          `  replab deploy streams${servers.length > 1 ? ` --replicas ${servers.length}` : ''}`,
        );
      }
    });

  group
    .command('compose')
    .description('write a folder from which Docker Compose runs a whole lab on this host')
    .argument('<folder>')
    .option('--nats-port <port>', 'the first of three on loopback (default: 4222)', wholeNumber(1))
    .option('--subscriber <name>', 'give it a user of its own; may be repeated', repeatable)
    .option('--webhook <name>', 'keep its consumer for the notifier; may be repeated', repeatable)
    .addOption(jsonOption())
    .action(async (folder: string, options: ComposeRequest & JsonOption) => {
      const { writeCompose } = await import('../deploy/write-compose.ts');
      const written = await writeCompose(folder, options);
      if (options.json) out.json(written);
      else {
        out.print(
          `Wrote the lab ${written.project} to ${written.folder}.`,
          '',
          "Add the model's key to env/session-runner.env there. Then, in that folder:",
          '  docker compose up --wait',
          '  set -a; . ./approver.env; set +a',
          '  replab token add NAME',
          'It needs the image replab-service, which docs/compose.md says how to build.',
        );
      }
    });

  group
    .command('streams')
    .description('make the streams and buckets on the servers of REPLAB_NATS_URL, as admin')
    .option(
      '--replicas <count>',
      'how many servers hold each (default: 1, or as it is)',
      wholeNumber(1),
    )
    .addOption(jsonOption())
    .action(async ({ replicas, json }: JsonOption & { replicas?: number }) => {
      if (!remote) {
        const remedy = 'Load the variables of admin.env: set -a; . FOLDER/admin.env; set +a';
        throw new Refusal('bad-settings', 'REPLAB_NATS_URL is not set.', remedy);
      }
      const streams = await provideStreams({ ...remote, reconnect: false }, replicas);
      if (json) out.json(streams);
      else
        out.print(...out.table(streams.map((one) => [one.name, plural(one.replicas, 'replica')])));
    });
}
