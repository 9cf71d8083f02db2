// Converts between a line of Markdown and plain text.
import { oneLine } from '../../base/text';

/** Longer text is not parsed: inline parsing is slow, and no sidebar row shows this much. */
const LONGEST_PARSED = 4000;

export function plainText(raw: string): string {
  if (raw.length > LONGEST_PARSED || !/[*_`[\\&~<]/.test(raw)) return oneLine(raw);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- `import()` would make every reader wait.
  const { inlineTokens } = require('./markdown') as typeof import('./markdown');
  const tokens = inlineTokens(withoutCjkBold(raw).replace(/(?<!\\)<br ?\/?>|(?<![\\`])<!--.*?-->/g, ' '));
  // In notes about code, `__init__` is a name far more often than it is bold.
  const isName = (index: number): boolean =>
    tokens[index]?.markup === '__' && /^[a-z_]+$/.test(tokens[index + tokens[index].nesting]?.content ?? '');
  return oneLine(tokens.map((token, index) => (isName(index) ? token.markup : token.content)).join(''));
}

/** CommonMark does not treat `**原因：**文字` as bold, because no space follows. Its authors expect bold. */
function withoutCjkBold(raw: string): string {
  return raw.includes('`') && /`[^`]*\*\*[^`]*`/.test(raw.replace(/`[^`*]*`/g, ''))
    ? raw
    : raw.replace(/(?<!\\)\*\*([^*\s][^*]*\p{P})\*\*(?=\p{L})/gu, '$1');
}

/**
 * Escapes text from a user or an agent into one line that cannot start a block, a checkbox or a comment. Inline markup
 * is kept.
 */
export function escapeLine(text: string): string {
  return oneLine(text)
    .replace(/(?<!\\)((?:\\\\)*)<!--/g, '$1\\<!--')
    .replace(/^(?:#(?=[# ])|[>|]|[-+*](?= )|[-=_*](?=[-=_* ]{2})|`(?=``)|~(?=~)|\[(?=.\]|[^\]]*\]\W*$))/, '\\$&')
    .replace(/^([*\s]{1,4})~~/, '$1\\~~')
    .replace(/^(\d+)([.)])(?= )/, '$1\\$2');
}

/** A key for comparing items that ignores case, punctuation and a trailing percentage. */
export function matchKey(text: string): string {
  const bare = withoutPercent(text).normalize('NFKC').toLowerCase();
  return bare.replace(/[^\p{L}\p{N}+#]+/gu, ' ').trim() || bare;
}

export function withoutPercent(text: string): string {
  return text.replace(/ ?(?:[(（]\d{1,3} ?%[)）]|[-–—] \d{1,3}%)$/, '');
}
