// How each kind of text is cut into passages.
import { FileError } from '../../base/errors';
import { stringAt, tryParse } from '../../base/json';
import { linesOf, oneLine } from '../../base/text';
import { decisionsIn, readDecisions, type Decision } from '../../notes/decisions/read';
import { scanBlocks } from '../../notes/outline/blocks';
import type { Node, Outline } from '../../notes/outline/node';
import { readOutline } from '../../notes/regroup';
import { sectionKindOf } from '../../notes/vocabulary';
import { blocksOf, passageOf, passagesOf, type Passage } from './passages';

/** A parsed text. It may leave out the passages that have no wanted text. */
export type Cut = (isWanted: (text: string) => boolean) => Passage[];

const ISSUE_FIELDS = ['title', 'close_reason', 'description', 'design', 'notes'];

export function cutNotes(text: string, file: string): Cut {
  const decisionsBelow = ({ children }: Node): Decision[] =>
    children
      .filter(({ type }) => type === 'heading')
      .flatMap((node) =>
        sectionKindOf(node.raw) === 'decisions' ? decisionsIn(file, node, false) : decisionsBelow(node),
      );
  return cutOutline(text, () => {
    const outline = readOutline(file, text);
    return { outline, items: decisionsBelow(outline.root) };
  });
}

export function cutLog(text: string, file: string): Cut {
  return cutOutline(text, () => readDecisions(file, text));
}

/** A text that cannot be parsed is searched line by line. */
function cutOutline(text: string, parse: () => { outline: Outline; items: Decision[] }): Cut {
  try {
    const { outline, items } = parse();
    return (isWanted) => passagesOf(outline, items, isWanted);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return () => linesOf(text).map((raw, line) => passageOf([{ line, raw }]));
  }
}

/** An architecture decision record is one passage, which begins at its title. */
export function cutRecord(text: string, { date, superseded }: Decision): Cut {
  const lines = linesOf(text);
  const nodes = scanBlocks(lines, false);
  const title = nodes.findIndex(({ type }) => type !== 'code');
  return () => [passageOf(blocksOf(nodes.slice(title), lines), { decision: { date, superseded } })];
}

/** Each line of Beads' file is an issue, which also tells why it was closed. */
export function cutIssues(text: string): Cut {
  const passages = linesOf(text).map((json, line) => {
    const issue = tryParse(json);
    const [title = '', ...details] = ISSUE_FIELDS.flatMap((name) => stringAt(issue, name) ?? []).map(oneLine);
    const id = stringAt(issue, 'id');
    const box = stringAt(issue, 'status') === 'closed' ? 'x' : ' ';
    return passageOf([
      { line, raw: id === undefined ? title : `${title} (${id})`, box },
      ...details.map((raw) => ({ line, raw })),
    ]);
  });
  return () => passages;
}

export function cutMessage(message: string): Cut {
  const [subject = '', ...body] = linesOf(message);
  const passage = passageOf([{ line: 0, raw: subject }, ...blocksOf(scanBlocks(body, false), body)]);
  return () => [passage];
}
