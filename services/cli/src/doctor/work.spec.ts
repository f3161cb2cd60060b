import { parseSettings } from '@replab/contracts';
import { projectState } from '@replab/state-projector';
import { expect, it } from 'vitest';
import { direct } from '../../../../test/support/director.ts';
import { labToKeep } from '../../../../test/support/upkeep.ts';
import { Context } from '../context.ts';
import { checkWork } from './work.ts';

it("warns of a granted secret and a webhook's variable that are not set, and shows no value", async () => {
  const { lab, env } = await labToKeep();
  await direct(lab, 'gated', { secrets: ['HF_TOKEN', 'OTHER_TOKEN'] });
  await projectState(lab, 'gated');
  const webhooks = [{ name: 'team', url_env: 'HOOK' }];
  const look = (more) =>
    checkWork(new Context({ ...env, ...more }, process), { ...parseSettings(), webhooks }, true);

  expect(await look({ OTHER_TOKEN: 'a-long-value' })).toMatchObject([
    { name: 'database', status: 'ok' },
    { status: 'warning', found: 'not set here, or too short: HF_TOKEN for gated' },
    { status: 'warning', found: 'Webhook team needs HOOK, which is not set.' },
  ]);
  const all = await look({
    HF_TOKEN: 'a-long-value',
    OTHER_TOKEN: 'a-long-value',
    HOOK: 'http://127.0.0.1:9/a-long-value',
  });
  expect(all.map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  expect(JSON.stringify(all)).not.toContain('a-long-value');
});
