// The Decisions view, newest first.
import { t } from '@vscode/l10n';
import type { Status } from '../../handoff/status';
import type { Decision } from '../../notes/decisions/read';
import type { Row } from './row';
import { sourceRows } from './source-rows';

export function decisionRows(status: Status): Row[] {
  return [...sourceRows(status, 'decisions'), ...(status.decisions?.newestFirst ?? []).map(decisionRow)];
}

function decisionRow({ id, title, date, reason, rejected, constraints, superseded, file, line }: Decision): Row {
  const details = [
    ...(reason ? [{ label: t('Why: {0}', reason), icon: 'comment' }] : []),
    ...rejected.map((text) => ({ label: t('Rejected: {0}', text), icon: 'close' })),
    ...constraints.map((text) => ({ label: t('Constraint: {0}', text), icon: 'lock-small' })),
  ];
  return {
    label: superseded ? t('Superseded: {0}', title) : title,
    description: date ?? undefined,
    tooltip: [[id, title, date].filter(Boolean).join(' · '), ...details.map(({ label }) => label)].join('\n'),
    icon: superseded ? 'circle-slash' : 'law',
    color: superseded ? 'disabledForeground' : undefined,
    file,
    line,
    children: details.length > 0 ? () => details.map((detail) => ({ ...detail, file, line })) : undefined,
  };
}
