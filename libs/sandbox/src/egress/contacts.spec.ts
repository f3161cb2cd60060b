import { expect, it } from 'vitest';
import { Contacts } from './contacts.ts';

it('past 100 places, new ones are counted together and the first go on being counted', () => {
  const contacts = new Contacts();
  for (let index = 0; index < 1000; index++) contacts.note(`${index}.example`, 443, index < 990);
  contacts.note('0.example', 443, true);
  const list = contacts.list();
  expect(list[0]).toEqual({ host: '0.example', port: 443, allowed: true, connections: 2 });
  expect(list.slice(100)).toEqual([
    { host: '(others)', port: 0, allowed: true, connections: 890 },
    { host: '(others)', port: 0, allowed: false, connections: 10 },
  ]);
});

it('a name is cut to the length of a real one', () => {
  const contacts = new Contacts();
  contacts.note('a'.repeat(10_000), 80, false);
  expect(contacts.list()[0].host).toHaveLength(253);
});
