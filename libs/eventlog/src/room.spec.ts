import { tmpdir } from 'node:os';
import { expect, it } from 'vitest';
import { startBus } from '../../../test/support/bus.ts';
import { mindingRoom } from './room.ts';

it('sends writes that overlap in the order of their calls, as a restore needs', async () => {
  const { client } = await (await startBus()).outsider();
  const minding = mindingRoom(client, tmpdir());
  const places = Array.from({ length: 2000 }, (_, index) => index + 1);
  const stored = await Promise.all(places.map(() => minding.publish('replab.log.a.b', '')));
  expect(stored.map(({ seq }) => seq)).toEqual(places);
});
