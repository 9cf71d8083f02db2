// Marks a decision as superseded, in the way that its log already does.
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import { fillTemplate, oneLine } from '../../base/text';
import { plainText } from '../outline/inline';
import { descendants, labelOf, splitAtBars, type Node } from '../outline/node';
import { insertBlock, rewriteNode, spliceLines } from '../outline/splice';
import { bulletOf } from '../progress/lists';
import { fieldKindOf } from '../vocabulary';
import type { Wording } from '../wording';
import { wordingOfLog } from './append';
import { wordsOf } from './fields';
import { SUPERSEDED_TAG, type DecisionLog, type PlacedDecision } from './read';
import { renderField } from './render';

interface Marking {
  text: string;
  log: DecisionLog;
  old: PlacedDecision;
  say: Wording;
  /** "Superseded by …" */
  notice: string;
}

/** `line` is the old decision's. Throws unless the result parses as the same decisions, with only that one superseded. */
export function markSuperseded(
  text: string,
  read: (text: string) => DecisionLog,
  line: number,
  successor: string,
): string {
  const log = read(text);
  const old = log.items.find((item) => item.line === line);
  const say = wordingOfLog(log.outline, text);
  const notice = fillTemplate(say('supersededBy'), { by: oneLine(successor).replace(/[|<]/g, '\\$&') });
  const earlier = log.items.findLast(({ superseded }) => superseded);
  const isStruckOut = earlier !== undefined && (log.outline.lines[earlier.node.first] ?? '').includes('~~');
  const isTagged = earlier !== undefined && SUPERSEDED_TAG.test(earlier.node.raw);
  const ways = [
    setStatus,
    ...(isStruckOut ? [strikeTitle] : []),
    ...(isTagged ? [tagTitle] : []),
    addStatus,
    strikeTitle,
  ];
  const summary = (items: readonly PlacedDecision[], marked?: PlacedDecision): string =>
    JSON.stringify(items.map((item) => [item.id, item.date, item.reason, item.superseded || item === marked]));
  for (const way of old ? ways : []) {
    const marked = old && way({ text, log, old, say, notice });
    if (marked !== undefined && summary(read(marked).items) === summary(log.items, old)) return marked;
  }
  throw new BatonError(
    'failed',
    msg`Baton could not safely mark that decision in ${log.file}, so nothing was changed. Edit the file manually.`,
  );
}

function fieldsIn({ outline }: DecisionLog, { node }: PlacedDecision): Node[] {
  return descendants(outline.root).filter(
    (other) => other.first > node.first && other.first <= node.end && fieldKindOf(labelOf(other) ?? '', true),
  );
}

/** Rewrites the status that the decision has: a cell, a field, or the text under a heading. */
function setStatus({ text, log, old, notice }: Marking): string | undefined {
  const { node } = old;
  const isStatus = (label = ''): boolean => fieldKindOf(label, true) === 'status';
  const column = node.table?.header.findIndex(isStatus) ?? -1;
  if (column >= 0) {
    const row = log.outline.lines[node.first] ?? '';
    const at = column + Number(row.trimStart().startsWith('|'));
    return spliceLines(text, node.first, 1, [
      splitAtBars(row)
        .with(at, ` ${restated(node.table?.cells[column] ?? '', notice)} `)
        .join('|'),
    ]);
  }
  const status = fieldsIn(log, old).find((field) => isStatus(labelOf(field)));
  if (status?.field?.value) {
    return rewriteNode(text, log.outline, status, status.field.lead + restated(status.field.value, notice));
  }
  const [value] = status?.children ?? [];
  return value && rewriteNode(text, log.outline, value, restated(value.raw, notice));
}

/** Only a bare word such as "Accepted" is dropped. A longer status is struck out, and other fields on its line stay. */
function restated(status: string, notice: string): string {
  const [own = ''] = status.split(/ [|·•] /);
  const isBare = /^[^\p{L}\p{N}]*(?:[A-Za-z]+|\p{L}{0,4})[^\p{L}\p{N}]*$/u.test(own);
  return `${notice}${isBare ? '' : ` (~~${own}~~)`}${status.slice(own.length)}`;
}

/** Adds a status above the decision's first field, in that field's style. */
function addStatus({ text, log, old, say, notice }: Marking): string | undefined {
  const { outline } = log;
  const { node } = old;
  if (node.table) return undefined;
  const [first] = fieldsIn(log, old);
  if (first) {
    const lines = renderField({ outline, say }, first, 'status', notice).map(
      (line) => line && ' '.repeat(first.indent) + line,
    );
    return spliceLines(text, first.first, 0, first.type === 'item' ? lines : [...lines, '']);
  }
  const line = bulletOf(outline.root) + say('status') + say('colon') + notice;
  return node.type === 'heading'
    ? insertBlock(text, outline, node.end + 1, [line])
    : spliceLines(text, node.end + 1, 0, [' '.repeat(Math.max(2, node.marker.length)) + line]);
}

function strikeTitle({ text, log, old: { node, title } }: Marking): string | undefined {
  const own = log.outline.lines.slice(node.first, node.last + 1);
  const words = [title, wordsOf(node.raw)].find((part) => own.some((line) => line.includes(part)));
  const cell = node.table?.cells.find((one) => plainText(one).startsWith(title));
  const struck = cell ?? words;
  if (!struck) return undefined;
  const at = own.findIndex((line) => line.includes(struck));
  return spliceLines(text, node.first + at, 1, [(own[at] ?? '').replace(struck, () => `~~${struck}~~`)]);
}

function tagTitle({ text, log, old: { node }, notice }: Marking): string | undefined {
  return node.table ? undefined : rewriteNode(text, log.outline, node, `${node.raw} (${notice})`);
}
