import { t } from '@vscode/l10n';
import { describeDuration } from '../../base/duration';
import { localMinute } from '../../base/text';
import { sessionName, shortCount } from '../../context/session';
import type { Cost, UsualCost } from '../../report/rebuild';
import type { Report } from '../../report/report';
import { fromCore } from '../language/core-words';
import { bar } from './chart';
import { html, type Html } from './html';
import { table } from './table';

export function costSection({ sessions, rebuild }: Report): Html {
  const measured = sessions.flatMap((session) => (session.rebuild ? [{ ...session, cost: session.rebuild }] : []));
  const most = Math.max(1, ...measured.map(({ cost }) => cost.tokens ?? 0));
  const cells = ({ ms, tokens, toolCalls }: Cost | UsualCost, isBriefed: boolean): (Html | string)[] => [
    ms === null ? t('unknown') : fromCore(describeDuration(ms)),
    String(toolCalls ?? t('unknown')),
    tokens === null ? t('unknown') : html`${bar(tokens / most, isBriefed)}${shortCount(tokens)}`,
  ];
  const usual = (label: string, cost: UsualCost, isBriefed: boolean): (Html | string)[][] =>
    cost.sessions > 0 ? [[label, String(cost.sessions), ...cells(cost, isBriefed)]] : [];
  const costs = [t('Time'), t('Tool calls'), t('Tokens')];
  const tables = [
    table(
      t('Medians'),
      [t('Medians'), t('Sessions'), ...costs],
      [
        ...usual(t('With a brief'), rebuild.withBrief, true),
        ...usual(t('Without a brief'), rebuild.withoutBrief, false),
      ],
    ),
    table(
      t('Sessions'),
      [t('Session'), t('Started'), t('Brief'), ...costs],
      measured.map(({ briefed, cost, ...session }) => [
        sessionName(session),
        session.started === null ? t('unknown') : localMinute(new Date(session.started)),
        briefed ? t('Yes') : t('No'),
        ...cells(cost, briefed === true),
      ]),
    ),
  ];
  const others = sessions.filter((session) => !session.rebuild && session.briefed !== null).length;
  return html`<h2>${t('The cost of starting again')}</h2>
    <p>
      ${t('What each session spent from its first prompt to its first edit of code. Tasks differ, so this is no experiment.')}
    </p>
    ${measured.length > 0 && tables}
    ${others > 0 && html`<p>${t('Sessions that show no edit of code: {0}. Edits made through a shell do not show.', others)}</p>`}`;
}
