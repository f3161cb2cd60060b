const MASK = '[key]';

/** Local model servers take any word as a key, and a model may have reason to write that word. */
const SHORTEST_SECRET = 16;

/** `text` without the key, whether it was written plainly or inside a JSON string. */
export function conceal(text: string, key: string): string {
  const escaped = JSON.stringify(key).slice(1, -1);
  const forms = new Set([escaped.replaceAll('/', '\\/'), escaped, key]);
  return [...forms].reduce((rest, form) => rest.replaceAll(form, MASK), text);
}

/** As `conceal`, for what a model wrote, which must not be garbled for the sake of a dummy key. */
export function concealInReply(text: string, key: string): string {
  return key.length < SHORTEST_SECRET ? text : conceal(text, key);
}
