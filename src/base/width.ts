// How much of a line a text takes, as formatters count it.
const WIDE =
  /\p{Emoji_Presentation}\uFE0F?|\p{Extended_Pictographic}\uFE0F|[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/gu;

/** In columns. Chinese, Japanese, Korean and emoji take two. */
export function widthOf(text: string): number {
  return text.replace(WIDE, '..').replace(/\p{Mn}/gu, '').length;
}
