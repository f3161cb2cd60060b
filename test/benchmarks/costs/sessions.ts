import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAPER, shellAgent } from '../../support/agent.ts';
import { dockerUnavailable, startDocker } from '../../support/docker.ts';
import { bareContainers, sameContainers, type Contain } from './containers.ts';
import { check, insist, inTurns, run, secondsOf, type Finding } from './measure.ts';
import type { Site } from './site.ts';

const PHASES = Array.from({ length: 8 }, (_, index) => ({ id: `part-${index}`, title: 'Add up' }));
const WORKPLAN = `echo Eight. | put plan/workplan.md; finish done Scheduled ', "phases": ${JSON.stringify(PHASES)}'`;
const SAMPLES = '1\n2\n3\n';

/** The whole of `replab run`, against loops that only start containers and commit. */
export async function sessions(site: Site): Promise<Finding[]> {
  const lack = dockerUnavailable();
  if (lack) throw new Error(`It needs Docker, but ${lack}.`);
  const docker = await startDocker();
  site.defer(docker.stop);
  const agent = join(site.folder, 'agent');
  writeFileSync(agent, shellAgent({ 'workplan:*': WORKPLAN }), { mode: 0o755 });
  writeFileSync(join(site.folder, 'paper.md'), PAPER);
  writeFileSync(join(site.folder, 'samples.txt'), SAMPLES);

  let [turns, reruns] = [[], 0];
  async function byLab() {
    const settings = `[sandbox]\nruntime = "docker"\nimage = "${docker.image}"`;
    const { replab } = site.home(settings, { DOCKER_HOST: docker.host });
    const inputs = ['--paper', 'paper.md', '--data', 'samples.txt', '--agent', 'command:agent'];
    await replab('init', ...inputs, '--scope', 'The total', '--involvement', 'autonomous');
    const since = Date.now() / 1000;
    const seconds = await secondsOf(() => replab('run'));
    const status = JSON.parse(await replab('status', '--json'));
    turns = status.sessions;
    insist(
      'The replication',
      `${turns.length} sessions, ${status.result}`,
      '20 sessions, replicated',
    );
    reruns =
      (await keysStarted(docker.client, since)).filter((key) => key !== 'trial').length -
      turns.length;
    return seconds;
  }

  const byLoop = (contain: Contain) => async () => {
    const folder = mkdtempSync(join(site.folder, 'loop-'));
    const [workspace, session] = [join(folder, 'workspace'), join(folder, 'session')];
    for (const path of [join(workspace, 'data'), session]) mkdirSync(path, { recursive: true });
    writeFileSync(join(workspace, 'data', 'samples.txt'), SAMPLES);
    for (const name of ['brief.md', 'changes.diff']) writeFileSync(join(session, name), '');
    const author = ['-c', 'user.name=loop', '-c', 'user.email=loop@example.org'];
    const git = (...words) => run('git', [...author, ...words], { cwd: workspace, env: site.env });
    await git('init');
    const mounts = [
      { source: workspace, target: '/workspace', writable: true },
      { source: session, target: '/session', writable: true },
      { source: agent, target: '/agent', writable: false },
    ];
    const inContainer = async (job) =>
      insist('The exit status', await contain({ ...job, mounts }), 0);
    return secondsOf(async () => {
      for (const { role, step, phase } of turns) {
        const env = {
          REPLAB_ROLE: role,
          REPLAB_STEP: step,
          REPLAB_PHASE: phase ?? '',
          REPLAB_ATTEMPT: '1',
        };
        await inContainer({ command: ['/agent'], env, isSession: true });
        await git('add', '--all');
        await git('commit', '--allow-empty', '--message', step);
      }
      for (let done = 0; done < reruns; done++)
        await inContainer({ command: ['sh', 'reproduce.sh'], env: {}, isSession: false });
    });
  };

  const figures = await inTurns(5, {
    replab: byLab,
    'the same containers': byLoop(await sameContainers(site, docker)),
    'bare containers': byLoop(bareContainers(docker)),
  }).finally(docker.stop);
  const ratio = figures.replab / figures['the same containers'];
  const checks = [check('× the same containers', ratio, 'at most', 1.25)];
  return [{ work: `20 sessions and ${reruns} re-runs in Docker`, unit: 's', figures, checks }];
}

/** The lab's key of each container that the engine has started since then. */
async function keysStarted(client, since: number): Promise<string[]> {
  const filters = { type: ['container'], event: ['start'] };
  const events = await client.getEvents({ since, until: Date.now() / 1000, filters });
  const lines = Buffer.concat(await events.toArray())
    .toString()
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line).Actor.Attributes['replab.key']);
}
