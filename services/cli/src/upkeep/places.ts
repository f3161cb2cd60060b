import type { Place } from '@replab/eventlog';
import type { Lab } from '@replab/host';
import type { Summary } from './backup-format.ts';

/** Where each subscriber and webhook has got to. */
export async function placesIn({ bus: { durables, webhookStates } }: Lab): Promise<Place[]> {
  const places = await durables.places('subscriber');
  for (const place of await durables.places('webhook')) {
    // `webhooks skip` moves only this.
    const { through } = await webhookStates.get(place.name);
    places.push({ ...place, after: Math.max(place.after, through) });
  }
  return places;
}

/** Has each go on where the backup says. A webhook of which it says nothing is sent none of the past. */
export async function restorePlaces(lab: Lab, { events, places = [] }: Summary, held: number) {
  const { durables, webhookStates } = lab.bus;
  const present = await placesIn(lab);
  const webhooks = [...lab.settings.webhooks, ...(await durables.list('webhook'))];
  const wanted = new Map<string, Place>();
  const keyOf = ({ role, name }: Place) => `${role} ${name}`;
  for (const { name } of webhooks) {
    const place = { role: 'webhook', name, after: events } as const;
    wanted.set(keyOf(place), place);
  }
  for (const place of places) {
    // One that has followed this lab since an earlier restore may be further on.
    const own = present.find((one) => keyOf(one) === keyOf(place) && one.after <= held);
    wanted.set(keyOf(place), { ...place, after: Math.max(place.after, own?.after ?? 0) });
  }
  for (const place of wanted.values()) {
    await durables.remove(place);
    await durables.ensure(place, place);
    if (place.role !== 'webhook') continue;
    // A mark that is left from another log would hide new events.
    const through = place.after;
    await webhookStates.change(place.name, (state) => ({ ...state, through, trying: null }));
  }
}
