import { explain } from '@replab/contracts';
import { expect, it } from 'vitest';
import { upstreamFrom, VENDORS } from './upstream.ts';

const anthropic = (env) => upstreamFrom(env, VENDORS.anthropic);

it('has no upstream without a key', () => {
  expect(anthropic({})).toBeUndefined();
  expect(anthropic({ ANTHROPIC_API_KEY: ' \n' })).toBeUndefined();
});

it.each([
  [undefined, 'https://api.anthropic.com'],
  ['', 'https://api.anthropic.com'],
  [' http://127.0.0.1:9/\r\n', 'http://127.0.0.1:9'],
  ['https://models.example/team/anthropic/', 'https://models.example/team/anthropic'],
])('trims the key and reads the address %j', (typed, url) => {
  const env = { ANTHROPIC_API_KEY: ' dummy\r\n', ANTHROPIC_BASE_URL: typed };
  expect(anthropic(env)).toEqual({ url, key: 'dummy' });
});

it.each([
  ['ANTHROPIC_API_KEY', 'hush\nmore'],
  ['ANTHROPIC_API_KEY', 'Bearer hush'],
  ['ANTHROPIC_API_KEY', 'hush…'],
  ['ANTHROPIC_BASE_URL', 'hush'],
  ['ANTHROPIC_BASE_URL', 'hush:8080'],
  ['ANTHROPIC_BASE_URL', 'https://me:hush@models.example'],
  ['ANTHROPIC_BASE_URL', 'https://models.example/?key=hush'],
])('refuses %s=%j without printing it', (name, value) => {
  const read = () => anthropic({ ANTHROPIC_API_KEY: 'hush', [name]: value });
  expect(read).toThrow(
    expect.toSatisfy((error) => explain(error).includes(name) && !explain(error).includes('hush')),
  );
  expect(read).toThrow(expect.objectContaining({ code: 'bad-settings' }));
});

it.each([
  [undefined, 'https://api.openai.com'],
  ['https://models.example/team', 'https://models.example/team'],
  ['https://models.example/team/v1', 'https://models.example/team'],
  ['http://v1/v1/', 'http://v1'],
])("reads OpenAI's address %j, with its /v1 or without", (typed, url) => {
  const env = { OPENAI_API_KEY: 'dummy', OPENAI_BASE_URL: typed };
  expect(upstreamFrom(env, VENDORS.openai)).toEqual({ url, key: 'dummy' });
});
