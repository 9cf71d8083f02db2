// One-line excerpts of a transcript. Text is masked before it is clipped, since half a secret is not recognized.
import { maskSecrets } from '../base/secrets';
import { clip, clipEnds, clipMiddle, oneLine } from '../base/text';

/** Masking is slow on megabytes, and no secret is this long. */
const MARGIN = 20_000;

export function excerpt(text: string, bytes: number): string {
  return clip(oneLine(maskSecrets(text.slice(0, MARGIN))), bytes);
}

/** A long message often ends with what matters: the question, or what is still broken. */
export function bothEnds(text: string, bytes = 800): string {
  return clipEnds(oneLine(maskSecrets(clipMiddle(text, 2 * MARGIN))), bytes);
}
