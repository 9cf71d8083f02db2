// The words of a question that do not say what it is about, as in "did we try Redis, and why not?".

const ENGLISH = `a about already an and any anything are as at be been before but by can could did didn't didn’t do does
  don't don’t ever for from had happened has have how i if in instead is it its not of on or our should so that the there
  this to tried try trying us use used using was we were what when where which who why will with would`;

const CHINESE = `的 了 吗 嗎 呢 吧 是 有 在 和 与 與 或 把 被 不 没 沒 过 過 用 试 試 要 会 會 我 我们 我們 为什么 為什麼 为何 為何
  什么 什麼 怎么 怎麼 如何 是否 没有 沒有 有没有 有沒有 是不是 试过 試過 尝试 嘗試 用过 用過 不用 没用 沒用 使用 不能 之前 以前 曾经
  曾經 已经 已經 这个 這個 那个 那個 关于 關於 可以`;

export const STOP_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${CHINESE}`.split(/\s+/));
