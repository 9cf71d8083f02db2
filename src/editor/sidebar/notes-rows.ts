// What is current in the progress notes, as rows.
import { t } from '@vscode/l10n';
import type { Status } from '../../handoff/status';
import { toolOf } from '../../notes/find/names';
import type { Item, Progress } from '../../notes/progress/read';
import { topicsOf, type Topic } from '../../notes/progress/topics';
import { notesInUse } from '../../notes/state-files';
import { itemGroupRows, type ItemGroup } from './item-rows';
import type { Row } from './row';

/** In parts, since other rows stand between them. */
export function notesRows(status: Status): Record<'next' | 'doing' | 'newest' | 'rest', Row[]> {
  const { current } = status;
  const notes = notesInUse(status);
  const group = (label: string, items: readonly Item[], options?: Partial<ItemGroup>): Row[] =>
    itemGroupRows({ label, items, showsFile: notes.length > 1, ...options });
  // Another tool's step is closed in that tool. For a file of the user's, the command asks where to write.
  const contextOf = ({ file }: Item): string | undefined =>
    file === status.ownNotes.file || toolOf(file) === undefined ? 'step' : undefined;
  const steps = { showsAge: true, contextOf };
  const [goal] = current.goal;
  const newest = current.newest.filter(({ kind }) => kind !== 'goal');
  return {
    next: group(t('Next'), current.next, { ...steps, isOpen: true }),
    doing: group(t('In progress'), current.doing, { ...steps, isOpen: true }),
    newest: group(t('Latest notes'), newest, { showsAge: true, isOpen: true }),
    rest: [
      ...(goal ? [{ label: goal.text, icon: 'target', state: t('Goal'), file: goal.file, line: goal.line }] : []),
      ...group(t('Still open'), current.stillOpen, steps),
      ...group(t('Known issues'), current.issues, steps),
      ...group(t('Rules'), current.rules),
      ...group(t('Lessons'), current.lessons),
      ...group(t('Done'), current.latestDone),
      ...notes.flatMap((progress) =>
        outlineRows(
          progress,
          progress.items.every(({ kind }) => kind === 'note'),
        ),
      ),
    ],
  };
}

function outlineRows(progress: Progress, expanded: boolean): Row[] {
  const { file } = progress;
  const topicRow = ({ text, line, children }: Topic): Row => ({
    label: text,
    file,
    line,
    children: children.length > 0 ? () => children.map(topicRow) : undefined,
  });
  const topics = topicsOf(progress);
  if (topics.length === 0) return [];
  return [
    { key: `outline ${file}`, label: t('Outline'), description: file, expanded, children: () => topics.map(topicRow) },
  ];
}
