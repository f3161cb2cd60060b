// The example's agent. It is a script, with no model behind it, that plays all three roles.
import { finish, step } from './session.mjs';
import { execute } from './steps/execute.mjs';
import { peerReview } from './steps/peer-review.mjs';
import { plan, workplan } from './steps/plan.mjs';
import { escalation, review } from './steps/review.mjs';
import { synthesis } from './steps/synthesis.mjs';

const play = new Map([
  ['plan', plan],
  ['workplan', workplan],
  ['execute', execute],
  ['review', review],
  ['escalation', escalation],
  ['synthesis', synthesis],
  ['peer-review', peerReview],
]).get(step);

if (play === undefined) {
  console.error(`This script has no step "${step}". Give it to replab as --agent command:FOLDER.`);
  process.exit(2);
}
finish(play());
