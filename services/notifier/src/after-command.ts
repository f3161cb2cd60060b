import { explain, isRefusal, Refusal, type Webhook } from '@replab/contracts';
import { commandToStart, type Lab } from '@replab/host';
import { Courier } from './courier.ts';
import { attended, endpointOf, NOTIFIER } from './endpoint.ts';

/** No attempt begins after this long. */
const PATIENCE_MS = 8_000;

/** Does a command's work, and then sends what is due to each webhook that no notifier attends to. */
export async function notifyingAfter<Value>(
  lab: Lab,
  tell: (notice: string) => void,
  work: () => Promise<Value>,
): Promise<Value> {
  const { bus, settings } = lab;
  // A webhook's trouble is never the command's failure.
  const complain = (error: unknown) => tell(`The webhooks were not seen to. ${explain(error)}`);
  const forUnattended = async (act: (webhook: Webhook) => Promise<void>) => {
    const others = await attended(lab);
    const own = settings.webhooks.filter((webhook) => !others.includes(webhook));
    const orLeave = (webhook: Webhook) =>
      act(webhook).catch((error: unknown) => {
        if (!isRefusal(error, 'denied')) throw error;
        tell(
          `No notifier is up for the webhook ${webhook.name}, and this NATS user may not send it.`,
        );
      });
    await Promise.all(own.map((webhook) => orLeave(webhook).catch(complain)));
  };

  await forUnattended(({ name }) => bus.durables.ensure({ role: 'webhook', name }, 'now'));
  const before = await bus.log.lastSequence();
  try {
    return await work();
  } finally {
    await bus.log
      .lastSequence()
      .then((last) =>
        last > before ? forUnattended((webhook) => flush(lab, webhook, tell)) : null,
      )
      .catch(complain);
  }
}

export async function flush(
  lab: Lab,
  webhook: Webhook,
  tell: (notice: string) => void,
): Promise<void> {
  const endpoint = endpointOf(webhook, lab.env);
  if (endpoint instanceof Refusal) {
    tell(`${explain(endpoint)} Its events wait.`);
    return;
  }
  const signal = AbortSignal.timeout(PATIENCE_MS);
  await new Courier(lab, webhook, endpoint, tell).run({ signal, catchUp: true });
  const { name } = webhook;
  if ((await lab.bus.durables.standing({ role: 'webhook', name }))?.behind) {
    const command = commandToStart(lab.env, NOTIFIER);
    tell(
      `Webhook ${name} has events waiting. \`replab webhooks\` says why, and \`${command}\` goes on trying.`,
    );
  }
}
