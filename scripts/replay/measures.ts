// What a commit wrote in the notes, and whether a text holds it. It shares no code with the readers that it judges.

const MARKS = String.raw`[^\p{L}\p{N}]*`;
const NEXT = [
  'next(?: (?:steps?|session|up|priorit\\w+|actions?|tasks?|feature))*' +
    '(?: (?:for )?(?:next session|should|priorities|tasks?|goals?))?',
  "what'?s next",
  '下一步\\p{Script=Han}{0,6}',
  '次にやること',
];
const NEXT_LABEL = new RegExp(`^${MARKS}(?:${NEXT.join('|')})${MARKS}(?:[:：]${MARKS}(\\S.*))?$`, 'iu');
const NOTHING_TO_DO = new RegExp(`^${MARKS}(?:none|nothing|n/a|all |no |无|暂无|なし)|✅|\\[x\\]|~~`, 'iu');
const HEADING_OR_LABEL = new RegExp(`^\\s*#|[:：]${MARKS}$`, 'u');
const LIST_MARKER = new RegExp(`^${MARKS}(?:\\d+[.)])?`, 'u');

/** A line is recognised by this many letters at its start or its end. */
const KEY_LETTERS = 24;
/** A shorter line would be found by chance. */
const MIN_LETTERS = 12;
const MIN_LINES = 3;
/** More than this does not fit a brief beside its other parts. */
const MAX_BYTES = 3500;

function letters(text: string) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

function startOf(line: string) {
  return letters(line.replace(LIST_MARKER, '')).slice(0, KEY_LETTERS);
}

export interface Written {
  /** Empty if they are too few or too long to measure. */
  lines: string[];
  /** The first item under each "Next" label, where that item is new. */
  steps: string[];
}

export function findWritten(before: string[], after: string[]): Written {
  const old = new Set(before.map(letters));
  const isNew = (line: string) => letters(line).length >= MIN_LETTERS && !old.has(letters(line));
  const lines = after.filter((line) => isNew(line) && !/^\s*(?:#|```)/.test(line));
  const steps = after.flatMap((line, index) => {
    const label = NEXT_LABEL.exec(line);
    if (!label) return [];
    const step = label[1] ?? after.slice(index + 1, index + 4).find(letters);
    if (!step || !startOf(step) || NOTHING_TO_DO.test(step) || HEADING_OR_LABEL.test(step)) return [];
    return isNew(label[1] ? line : step) ? [step] : [];
  });
  const fits = lines.length >= MIN_LINES && Buffer.byteLength(lines.join('\n')) <= MAX_BYTES;
  return { lines: fits ? lines : [], steps };
}

export function isOneOf(steps: string[], shown: string) {
  return steps.some((step) => letters(shown).includes(startOf(step)));
}

/** From 0 to 1. */
export function shareHeld(lines: string[], text: string) {
  const all = letters(text);
  const held = lines.filter((line) => all.includes(startOf(line)) || all.includes(letters(line).slice(-KEY_LETTERS)));
  return held.length / lines.length;
}
