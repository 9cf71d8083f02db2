// What a relay says: to the fresh context, and to the user when it stops.
import { agentById } from '../../adapters/registry';
import { msg, sentences, type Text } from '../../base/message';
import { maskSecrets } from '../../base/secrets';
import { clipMiddle, fillTemplate } from '../../base/text';
import type { RelayRecord } from '../../journal/events';
import { standingRequests } from '../../sessions/relays';
import requestsTemplate from '../prompts/relay-requests.md';
import template from '../prompts/relay.md';

/** About 3% of the smallest window. */
const REQUESTS_BYTES = 24_000;
const SHORTEST_BYTES = 400;

export async function relayPrompt(relay: RelayRecord): Promise<string> {
  return `${fillTemplate(template, { number: String(relay.number) })}\n${await describeRequests(relay)}`;
}

export async function describeRequests(relay: RelayRecord): Promise<string> {
  const requests = fitted((await standingRequests(relay)).map((text) => maskSecrets(text)));
  return fillTemplate(requestsTemplate, {
    requests: requests.map((text) => text.replace(/^/gm, '> ')).join('\n\n') || '(None. The brief has the task.)',
  }).trim();
}

/** Cuts the longest, which are mostly pasted output. If that is not enough, it keeps the first and the latest. */
function fitted(requests: readonly string[]): string[] {
  const most = REQUESTS_BYTES / SHORTEST_BYTES;
  const gap = `[… ${requests.length - most + 1} messages are left out. \`baton recall WORDS\` searches them.]`;
  const kept = requests.length > most ? [...requests.slice(0, 1), gap, ...requests.slice(2 - most)] : requests;
  const sizes = kept.map((text) => Buffer.byteLength(text)).sort((a, b) => a - b);
  let room = REQUESTS_BYTES;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(room / (sizes.length - index));
    if (size > share) return kept.map((text) => clipMiddle(text, share));
    room -= size;
  }
  return [...kept];
}

export function describeDeclined({ why }: RelayRecord): Text {
  return sentences(msg`No relay.`, why);
}

export function instructionAfterDeclined({ agent }: RelayRecord): string {
  return `Start no new work. Tell the user why, and that they can ${agentById(agent).startAfresh}: the fresh session gets the brief by itself.`;
}
