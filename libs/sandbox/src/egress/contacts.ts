import { clip, type Contact } from '@replab/contracts';
import { plainName } from './address-rule.ts';

/** The list rides in an event. */
const MAX_CONTACTS = 100;
const MAX_NAME_LENGTH = 253;
const OTHERS = { host: '(others)', port: 0 };

/** Counts where one run asked to go, in the order in which it first asked. */
export class Contacts {
  private readonly counted = new Map<string, Contact>();

  note(host: string, port: number, allowed: boolean): void {
    const name = clip(plainName(host).replace(/[^\w.:-]/g, '?'), MAX_NAME_LENGTH);
    const asked = { host: name, port, allowed };
    const fits = this.counted.size < MAX_CONTACTS || this.counted.has(JSON.stringify(asked));
    const place = fits ? asked : { ...OTHERS, allowed };
    const key = JSON.stringify(place);
    this.counted.set(key, { ...place, connections: (this.counted.get(key)?.connections ?? 0) + 1 });
  }

  list(): Contact[] {
    return [...this.counted.values()];
  }
}
