import { encodeText, parseSettings, Role } from '@replab/contracts';
import { expect, it } from 'vitest';
import { modelFor } from './model.ts';

const settings = parseSettings(
  encodeText(`[sessions]\nmodel = "usual"\n[roles.advisor]\nmodel = "wise"
[roles.reviewer]\nagent = "codex"\nmodel = "other"`),
);
const models = (state) => Role.options.map((role) => modelFor(settings, state, role));
const [claude, codex] = [{ driver: 'claude-code' }, { driver: 'codex' }];

it("gives each role its own model, else the sessions'", () => {
  expect(models({ agent: claude, roles: { reviewer: codex } })).toEqual(['wise', 'usual', 'other']);
});

it("does not give one vendor's model to another's agent", () => {
  expect(models({ agent: claude, roles: { ra: codex } })).toEqual(['wise', undefined, 'usual']);
});
