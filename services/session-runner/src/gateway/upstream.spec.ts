import { explain } from '@replab/contracts';
import { expect, it } from 'vitest';
import { upstreamFrom } from './upstream.ts';

it('has no upstream without a key', () => {
  expect(upstreamFrom({})).toBeUndefined();
  expect(upstreamFrom({ ANTHROPIC_API_KEY: ' \n' })).toBeUndefined();
});

it.each([
  [undefined, 'https://api.anthropic.com'],
  ['', 'https://api.anthropic.com'],
  [' http://127.0.0.1:9/\r\n', 'http://127.0.0.1:9'],
  ['https://models.example/team/anthropic/', 'https://models.example/team/anthropic'],
])('trims the key and reads the address %j', (typed, url) => {
  const env = { ANTHROPIC_API_KEY: ' dummy\r\n', ANTHROPIC_BASE_URL: typed };
  expect(upstreamFrom(env)).toEqual({ url, key: 'dummy' });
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
  const read = () => upstreamFrom({ ANTHROPIC_API_KEY: 'hush', [name]: value });
  expect(read).toThrow(
    expect.toSatisfy((error) => explain(error).includes(name) && !explain(error).includes('hush')),
  );
  expect(read).toThrow(expect.objectContaining({ code: 'bad-settings' }));
});
