import { join } from 'node:path';
import { oneLine, pdfBeside, plural } from '@replab/contracts';
import {
  budgetInTheWay,
  claimChanges,
  clusterJobs,
  computeInTheWay,
  documentsToRead,
  effectsOf,
  isOver,
  outageOf,
  unfinishedJobs,
  type Checkpoint,
  type Replication,
} from '@replab/replication';
import type { Situation } from '../situation.ts';
import type { Output } from '../terminal.ts';
import { waitingWords } from './timeline.ts';

/** A command, and what it would do. */
type Choice = readonly [string, string];

/** Why a replication stands where it does, what to read, and what to type. */
export function nextSteps(out: Output, situation: Situation): string[][] {
  const { state, path, files, folder } = situation;
  const toRead = (folder?.isMissing ? [] : documentsToRead(state)).flatMap((source) => {
    const document = [pdfBeside(source), source].find((candidate) => files.has(candidate));
    return document ? `  ${join(path, document)}` : [];
  });
  const rebuild: Choice = [`replab rebuild ${state.name}`, 'bring back the missing folder'];
  const choices = [...(folder?.isMissing ? [rebuild] : []), ...toType(situation)];
  const { lessons } = situation;
  const waiting = `${plural(lessons, 'lesson')} from it ${lessons === 1 ? 'waits' : 'wait'} for you`;
  if (lessons > 0) choices.push(['replab lessons', waiting]);
  const proposed = state.checkpoint?.proposed;
  const changes = proposed ? claimChanges(state.claims, proposed) : [];
  return [
    [
      out.hang('', standing(situation)),
      ...clusterTrouble(out, situation),
      ...situation.troubles.map(({ service, event, problem }) =>
        out.hang(
          '',
          out.style(
            'yellow',
            oneLine(
              `${service} has set it aside at event ${event}, and keeps trying. ${problem}`,
              600,
            ),
          ),
        ),
      ),
      ...changes.map((change) => out.hang('  ', oneLine(change, 400))),
    ],
    toRead.length > 0 ? [out.style('bold', 'Read'), ...toRead] : [],
    choices.length > 0 ? [out.style('bold', 'Next'), ...commands(out, choices)] : [],
  ];
}

/** A command is never wrapped, so that it can be copied. Where its comment does not fit, that goes above. */
function commands(out: Output, choices: readonly Choice[]): string[] {
  const longest = Math.max(...choices.map(([command]) => command.length));
  const fits = choices.every(([, effect]) => `    # ${effect}`.length + longest <= out.width);
  return choices.flatMap(([command, effect]) => {
    const comment = out.style('dim', `  # ${effect}`);
    return fits ? `  ${command.padEnd(longest)}${comment}` : [comment, `  ${command}`];
  });
}

function standing({ state, attended }: Situation): string {
  const { name, end, pause, checkpoint, verification, peerReview } = state;
  const result = verification ? ` The result: ${verification.result.replace('-', ' ')}.` : '';
  const review = peerReview
    ? ` The peer review: ${peerReview.verdict.replace('-', ' ')}, grade ${peerReview.grade ?? 'none'}.`
    : '';
  const ofBudget = checkpoint?.topic === 'budget' && budgetInTheWay(state);
  const why = oneLine((end ?? pause)?.reason ?? (ofBudget || checkpoint?.reason) ?? '', 1500);
  if (end?.status === 'completed') return `${name} is completed.${result}${review}`;
  const onCluster = clusterJobs(state).length;
  const left = onCluster > 0 ? ` ${plural(onCluster, 'job')} may still be on the cluster.` : '';
  if (end) return `${name} is abandoned: ${why}${left}`;
  if (pause) {
    const finishing = state.work?.hold ? ` The ${state.work.kind} in progress will finish.` : '';
    return `${name} is paused. ${why}${finishing}${left}`;
  }
  const outage = outageOf(state);
  if (outage) {
    const next = attended ? ` ${waitingWords(outage)}` : '';
    return `${name} is paused. ${oneLine(outage.detail, 1500)}${next}`;
  }
  if (ofBudget === undefined) return `The budget has room again, and ${name} is ready to run.`;
  if (checkpoint) {
    return `${name} waits for you at the checkpoint "${checkpoint.id}". ${why}${result}${review}`;
  }
  if (state.sessionsLeft === 0) return `${name} has had the sessions that --max-sessions allowed.`;
  if (onCluster > 0 || state.stall) {
    const unwatched = attended ? '' : ' No lab is up to watch, so this may be out of date.';
    return `${name} waits for ${plural(unfinishedJobs(state).length, 'job')} on the cluster.${unwatched}`;
  }
  if (attended) return `The lab is working on ${name}.`;
  const host = state.needs?.length
    ? ` Its code needs a host with ${oneLine(state.needs.join(', '))}.`
    : '';
  return `${name} is ready to run.${host}`;
}

function clusterTrouble(out: Output, { state: { stall }, attended }: Situation): string[] {
  if (!stall) return [];
  const next = attended ? 'The lab keeps trying, and no job fails by it.' : 'No job fails by it.';
  return [out.hang('', `${out.style('yellow', `${stall.problem} ${stall.remedy}`)} ${next}`)];
}

function toType({ state, attended }: Situation): Choice[] {
  const { name, end, pause, checkpoint } = state;
  if (end) return isOver(state) ? [] : [[`replab cancel ${name}`, 'try again to stop the jobs']];
  if (state.dormant) return resumeImport(name, state.dormant.asksFor);
  if (pause?.by === 'human') return [[`replab resume ${name}`, 'let it go on']];
  if (checkpoint) return decisions(state, checkpoint);
  if (attended && (outageOf(state) ?? state.stall))
    return [[`replab resume ${name}`, 'try again now']];
  return attended && !pause && state.sessionsLeft !== 0
    ? [[`replab run ${name}`, 'watch until it needs you']]
    : [[`replab run ${name}`, pause ? 'go on, once that is mended' : 'go on until it needs you']];
}

/** The names are another lab's words, so only plain ones go into a command to copy. */
function resumeImport(name: string, asksFor: readonly string[]): Choice[] {
  const plain: Choice = [`replab resume ${name}`, 'let its agent and its code run in this lab'];
  const flags = asksFor.filter((secret) => /^\w+$/.test(secret)).map((one) => ` --secret ${one}`);
  const granting: Choice = [plain[0] + flags.join(''), 'the same, and give them your secrets'];
  return flags.length > 0 ? [plain, granting] : [plain];
}

const WITH_EDITS: Partial<Record<Checkpoint['topic'], string>> = {
  plan: 'go on, with your edits to plan/',
  budget: 'the same, with -m or your edits to plan/',
};

function decisions(state: Replication, checkpoint: Checkpoint): Choice[] {
  const [{ name, closing }, { id, topic }] = [state, checkpoint];
  const effects = effectsOf(state, checkpoint);
  const spent = topic === 'budget' && budgetInTheWay(state);
  const tokensLeft = state.spent.tokens < (closing ?? state.budgets).tokens;
  const kind = computeInTheWay(state) ? 'compute' : tokensLeft ? 'cost' : 'token';
  const raised: Choice[] = topic === 'budget' && !spent ? [[`replab run ${name}`, 'go on']] : [];
  const advice = topic === 'help' ? ' -m "ADVICE"' : '';
  return [
    ...raised,
    spent
      ? [`replab budget ${name} --${kind}-budget N`, 'raise it to a new total, and go on']
      : [`replab approve ${name} --phase ${id}${advice}`, WITH_EDITS[topic] ?? effects.approve],
    [`replab reject ${name} --phase ${id} -m "WHY"`, effects.reject],
  ];
}
