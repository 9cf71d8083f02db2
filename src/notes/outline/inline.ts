// Between a line of Markdown and the plain text that it stands for.
import { oneLine } from '../../base/text';

/** Longer text is left as written: inline parsing is the slow part, and no row shows this much. */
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

/** CommonMark does not close `**原因：**文字`, since no space follows. Its writers mean it to close. */
function withoutCjkBold(raw: string): string {
  return raw.includes('`') && /`[^`]*\*\*[^`]*`/.test(raw.replace(/`[^`*]*`/g, ''))
    ? raw
    : raw.replace(/(?<!\\)\*\*([^*\s][^*]*\p{P})\*\*(?=\p{L})/gu, '$1');
}

/**
 * Text from a user or an agent as one line that cannot start a block, tick itself or open a comment.
 * Inline markup is theirs and stays.
 */
export function inert(text: string): string {
  return oneLine(text)
    .replace(/(?<!\\)((?:\\\\)*)<!--/g, '$1\\<!--')
    .replace(/^(?:#(?=[# ])|[>|]|[-+*](?= )|[-=_*](?=[-=_* ]{2})|`(?=``)|~(?=~)|\[(?=.\]|[^\]]*\]\W*$))/, '\\$&')
    .replace(/^([*\s]{1,4})~~/, '$1\\~~')
    .replace(/^(\d+)([.)])(?= )/, '$1\\$2');
}

/** What two wordings of one item have in common. */
export function matchKey(text: string): string {
  const bare = withoutPercent(text).normalize('NFKC').toLowerCase();
  return bare.replace(/[^\p{L}\p{N}+#]+/gu, ' ').trim() || bare;
}

export function withoutPercent(text: string): string {
  return text.replace(/ ?(?:[(（]\d{1,3} ?%[)）]|[-–—] \d{1,3}%)$/, '');
}
