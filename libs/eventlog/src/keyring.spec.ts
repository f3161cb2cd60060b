import { generateKeyPairSync, verify } from 'node:crypto';
import { expect, it } from 'vitest';
import { history, note, startBus } from '../../../test/support/bus.ts';
import { seal, unseal } from './sealing.ts';

const HUMAN_KEYS = { kind: 'keyring', name: 'human' } as const;
const newKey = () => generateKeyPairSync('ed25519').privateKey;
const textOf = ({ bytes }) => Buffer.from(bytes).toString();

it('enrols a key once, even when several processes race to', async () => {
  const { bus, anotherBus } = await startBus();
  const key = newKey();
  const buses = await Promise.all(Array.from({ length: 4 }, anotherBus));
  const signers = await Promise.all(
    buses.map(({ keyring }) => keyring.enrol('human', 'human:ada', key)),
  );
  const [enrolment, ...others] = await bus.log.read(HUMAN_KEYS);
  expect(others).toEqual([]);
  expect(signers.map(({ id }) => id)).toEqual(Array(4).fill(enrolment.digest));
});

it('knows the role of a key that another process enrolled later', async () => {
  const { bus, anotherBus } = await startBus();
  const { keyring, log } = await anotherBus();
  for (const role of ['human', 'auditor', 'human']) {
    const signer = await keyring.enrol(role, 'service:test', newKey());
    await log.append(history(signer.id), undefined, note('雪'), signer);
    const [event] = await bus.log.read(history(signer.id));
    expect(await bus.keyring.signerRole(event)).toBe(role);
  }
});

it('signs the stored bytes less their last member, so that any Ed25519 tool can check them', () => {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const event = seal(note('雪'), 'a', undefined, { id: 'f'.repeat(64), key: privateKey });
  const [, start, signature] = /^(.*),"signature":"([\w-]{86})"\}$/.exec(textOf(event));
  const signed = Buffer.from(`${start}}`);
  expect(verify(null, signed, publicKey, Buffer.from(signature, 'base64url'))).toBe(true);
});

it('gives no role to an event that is unsigned, wrongly signed or altered', async () => {
  const { keyring } = (await startBus()).bus;
  const signer = await keyring.enrol('human', 'human:ada', newKey());
  const signedBy = (signer) => seal(note('no'), 'a', undefined, signer);
  const altered = (from, to) =>
    unseal(Buffer.from(textOf(signedBy(signer)).replace(from, to)), 'a', undefined);

  expect(await keyring.signerRole(signedBy(signer))).toBe('human');
  for (const event of [
    signedBy(undefined),
    signedBy({ id: 'f'.repeat(64), key: newKey() }),
    signedBy({ id: signer.id, key: newKey() }),
    altered('"data":"no"', '"data":"yes"'),
    altered(/,"signature":".*"/, ''),
    altered(/"signature":".*"/, '"signature":"short"'),
    altered(/\}$/, ',"data":"yes"}'),
  ]) {
    expect(await keyring.signerRole(event), textOf(event)).toBeUndefined();
  }
});

it("does not take a key in the auditors' history for a human's, whatever it says", async () => {
  const { keyring, log } = (await startBus()).bus;
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const public_key = publicKey.export({ format: 'jwk' }).x;
  const { digest } = await log.append({ kind: 'keyring', name: 'auditor' }, undefined, {
    ...note({ role: 'human', name: 'human:ada', algorithm: 'ed25519', public_key }),
    type: 'replab.key.enrolled',
  });
  const event = seal(note(), 'a', undefined, { id: digest, key: privateKey });
  expect(await keyring.signerRole(event)).toBeUndefined();
});

it('refuses a key that is not Ed25519, and enrols nothing', async () => {
  const { keyring, log } = (await startBus()).bus;
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await expect(keyring.enrol('human', 'human:ada', privateKey)).rejects.toThrow('Ed25519');
  expect(await log.lastSequence()).toBe(0);
});
