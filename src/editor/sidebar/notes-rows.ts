// The progress notes, as rows.
import { t } from '@vscode/l10n';
import { plainText, withoutPercent } from '../../notes/outline/inline';
import type { Node } from '../../notes/outline/node';
import type { Item, Progress } from '../../notes/progress/read';
import { topicsOf, type Topic } from '../../notes/progress/topics';
import { groupRow, type Row } from './row';

export function notesRows(progress: Progress): Row[] {
  const { file, log } = progress;
  const detailRows = (node: Node): Row[] =>
    node.children
      .filter(({ raw }) => raw)
      .map((child) => ({
        label: plainText(child.raw),
        icon: child.box?.toLowerCase() === 'x' ? 'check' : undefined,
        file,
        line: child.first + 1,
        ...nested(child),
      }));
  const nested = (node: Node): Pick<Row, 'children'> =>
    node.children.some(({ raw }) => raw) ? { children: () => detailRows(node) } : {};
  const itemRow = ({ text, raw, line, node, group }: Item): Row => {
    const label = withoutPercent(text);
    return {
      label,
      description: /\d+ ?%/.exec(text.slice(label.length))?.[0],
      file,
      line,
      text: raw,
      ...(node === group?.node ? {} : nested(node)),
    };
  };
  const stepRow = (item: Item): Row => ({ ...itemRow(item), context: 'step' });
  const topicRow = ({ text, line, children }: Topic): Row => ({
    label: text,
    file,
    line,
    children: children.length > 0 ? () => children.map(topicRow) : undefined,
  });

  const [goal] = progress.goal;
  const done = log.newestFirst && progress.done.some(({ entry }) => entry) ? progress.done : progress.done.toReversed();
  const lists = [
    ...groupRow(t('In progress'), progress.doing, stepRow, true),
    ...groupRow(t('Next'), progress.next, stepRow, true),
    ...groupRow(t('Known issues'), progress.issues, stepRow),
    ...groupRow(t('Lessons'), progress.lessons, itemRow),
    ...groupRow(t('Done'), done, itemRow),
  ];
  const topics = topicsOf(progress);
  return [
    ...(goal ? [{ label: goal.text, icon: 'target', state: t('Goal'), file, line: goal.line }] : []),
    ...lists,
    ...(topics.length > 0
      ? [
          {
            key: `outline ${file}`,
            label: t('Outline'),
            description: file,
            expanded: lists.length === 0,
            children: () => topics.map(topicRow),
          },
        ]
      : []),
  ];
}
