// What a transcript says about the work, for a handoff's draft.

/** Prompts that Baton supplies begin with one of these. They are not the user's request. */
export const FROM_BATON = /^(?:Baton:|# Brief:)/;
const FILLER_WORDS =
  /\b(?:ok(?:ay)?|yes|yep|yeah|no|sure|thanks?|you|please|great|good|fine|looks|sounds|lgtm|go|on|ahead|carry|keep|going|continue|proceed|do|try|again|retry|next|step|and|now|with|that|this|it|the|let's|lets|right)\b|好的?|可以|是的?|对|嗯|行|谢谢|謝謝|请|請|继续|繼續|没问题|沒問題|就这样|就這樣|做|下一步|吧/gi;
const LEAST_BYTES = 12;

export interface Digest {
  /** The user's last substantial request; failing that, the last thing that they typed. */
  request: string | null;
  lastWords: string | null;
  /** As the agent named them, mostly absolute. */
  edited: Set<string>;
  tasks: Map<string, { text: string; status: string }>;
  /** Tool calls whose result has not been read yet. */
  calls: Map<string, unknown>;
  /** The records now come from a subagent's file, for an agent whose records do not say so themselves. */
  inSubagent?: boolean;
}

export function emptyDigest(): Digest {
  return { request: null, lastWords: null, edited: new Set(), tasks: new Map(), calls: new Map() };
}

export function recordRequest(digest: Digest, prompt: string | undefined): void {
  if (prompt === undefined || FROM_BATON.test(prompt) || isFiller(prompt) || /^\/\w+(?:\s|$)/.test(prompt)) return;
  const isSubstantial = (text: string | null): boolean => Buffer.byteLength(text ?? '') >= LEAST_BYTES;
  if (isSubstantial(prompt) || !isSubstantial(digest.request)) digest.request = prompt;
}

function isFiller(prompt: string): boolean {
  return prompt.length < 100 && !/\p{L}/u.test(prompt.replace(FILLER_WORDS, ''));
}
