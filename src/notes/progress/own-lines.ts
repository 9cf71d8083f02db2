// Tells the lines that Baton wrote into a handoff's entry from those that someone typed beside them.
import type { Node } from '../outline/node';
import { translationsOf, type Word } from '../wording';

/** No person labels a line in these words. */
const SIGNED = ['check', 'changed', 'outdated', 'transcript', 'claim'] as const;
const NESTED = ['request', 'earlierRequest', 'edited', 'lastWords', 'claimed'] as const;
const LABELS = [...SIGNED, ...NESTED, 'why', 'date', 'earlierState'] as const;

export type Label = (typeof LABELS)[number];

/** What follows a label, where it is not free text. Anything more was typed. */
const VALUES: Partial<Record<Label, RegExp>> = {
  changed: /^(?:`[^`]+`(?:, | and |$))+(?:\d+ more)?$/,
  check: new RegExp(
    `^(?:.*, )?(?:${[
      'passed, \\d+ of \\d+ pass(?:, \\d+ skipped)?\\.',
      'exit 0, no tests seen\\.',
      'not run \\(.*\\)\\.',
      'failed \\(red\\), .*\\.',
      `(?:${anyOf('passed', 'failed', 'not-run', 'noTests')})(?: \\d+/\\d+)?(?:。(?:${anyOf('newFailures')}).*)?`,
    ].join('|')})$`,
  ),
  date: /^\d{4}-\d\d-\d\d$/,
};
const LEADS = LABELS.map((label) => ({
  label,
  // A quotation names its session in brackets.
  pattern: new RegExp(`^(?:${anyOf(label)})${label === 'transcript' ? '(?: \\([^)]*\\))?' : ''}[:：] ?`),
}));
const FORMATTER_WIDTHS = [72, 80, 100, 120];

function anyOf(...words: Word[]): string {
  return words.flatMap(translationsOf).join('|').replace(/[()]/g, '\\$&');
}

/** The label of Baton's with which the text of a list item starts, in any language. */
export function ownLabelOf(raw: string): Label | undefined {
  return LEADS.find(({ pattern }) => pattern.test(raw))?.label;
}

export function isSigned({ raw }: Node): boolean {
  return SIGNED.some((label) => label === ownLabelOf(raw));
}

/** A line that Baton writes only below one of its signed lines. */
export function isNested({ raw }: Node): boolean {
  return NESTED.some((label) => label === ownLabelOf(raw));
}

/** Whether nobody has added words to an item that Baton wrote. */
export function isAsWritten(node: Node, lines: readonly string[]): boolean {
  const lead = LEADS.find(({ pattern }) => pattern.test(node.raw));
  const shape = lead && VALUES[lead.label];
  return shape ? shape.test(node.raw.replace(lead.pattern, '')) : lastWrapped(node, lines) === node.last;
}

/** Baton writes an item as one line. A formatter breaks it where the next word would not fit; a person, anywhere. */
export function lastWrapped({ first, last }: Node, lines: readonly string[]): number {
  const isFull = (index: number): boolean => {
    const { length } = lines[index] ?? '';
    const word = /\S+/.exec(lines[index + 1] ?? '')?.[0] ?? '';
    return FORMATTER_WIDTHS.some((width) => length <= width && length + 1 + word.length > width);
  };
  let end = first;
  while (end < last && isFull(end)) end++;
  return end;
}
