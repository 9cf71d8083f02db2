import { t } from '@vscode/l10n';
import type { StateKind } from '../../base/config';
import { localize } from '../../base/localize';
import type { Status } from '../../status/status';
import { COLORS, type Row } from './row';

export function sourceRows(status: Status, kind: StateKind): Row[] {
  return [...problemRows(status, kind), ...fileRows(status, kind)];
}

/** The problems of one kind of state file. */
export function problemRows({ sources, problems, mergeable }: Status, kind: StateKind): Row[] {
  const isClaimed = (name: string, by: StateKind): boolean =>
    name === sources[by].file || name.startsWith(`${sources[by].file ?? '\0'}/`);
  // The config and the journal have no view, so their problems go in the Progress view.
  const own = problems.filter(
    (problem) =>
      isClaimed(problem.file, kind) ||
      (kind === 'progress' && !isClaimed(problem.file, 'decisions') && !isClaimed(problem.file, 'features')),
  );
  const rows = own.map(({ file: name, line, message, severity, code }): Row => ({
    label: line === null ? name : `${name}:${line}`,
    description: localize(message),
    icon: severity,
    color: severity === 'error' ? COLORS.bad : COLORS.warning,
    state: severity === 'error' ? t('Error') : t('Warning'),
    file: name,
    line: line ?? 1,
    ...(code === 'encoding' && {
      command: 'baton.chooseEncoding',
      description: t('click to choose its encoding'),
      tooltip: localize(message),
    }),
  }));
  const conflict = mergeable.find((name) => own.some((problem) => problem.file === name));
  if (conflict) {
    rows.push({
      label: t('Keep Both'),
      description: t('merge the two versions'),
      icon: 'git-merge',
      command: 'baton.keepBoth',
      file: conflict,
    });
  }
  return rows;
}

/** The name of the file, if it is read-only or one of several. */
export function fileRows({ sources, ownNotes }: Status, kind: StateKind): Row[] {
  const { file, others, owner } = sources[kind];
  const isReadOnly = owner !== undefined || (kind === 'progress' && file !== ownNotes.file);
  if (file === undefined || (others.length === 0 && !isReadOnly)) return [];
  const description = [isReadOnly && t('read only'), others.length > 0 && t('1 of {0} files', others.length + 1)]
    .filter(Boolean)
    .join(', ');
  const tooltip = owner
    ? t('{0} belongs to {1}, so Baton only reads it.', file, localize(owner))
    : others.length === 0
      ? t('Baton only reads {0}. Click to let it write there.', file)
      : t('Also found: {0}. Click to switch.', others.join(', '));
  return [
    { label: file, description, tooltip, icon: isReadOnly ? 'lock-small' : 'files', command: 'baton.chooseFile', kind },
  ];
}
