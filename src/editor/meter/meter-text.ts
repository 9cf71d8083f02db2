// The text of the context meter.
import { t } from '@vscode/l10n';
import type { Config } from '../../base/config';
import { localize } from '../../base/localize';
import { shortCount, turnsUntil, type Session } from '../../context/session';

/** "63%", "~3%", or the tokens alone where the window is unknown. */
export function usageLabel({ percent, tokens, estimated }: Session): string {
  if (tokens === null) return t('unknown');
  // A session is never empty, so never show 0%.
  return percent === 0 ? '<1%' : `${estimated ? '~' : ''}${percent === null ? shortCount(tokens) : `${percent}%`}`;
}

/** The agent's name and its usage. */
export function shortLabel(session: Session): string {
  return session.tokens === null ? session.agentName : `${session.agentName} ${usageLabel(session)}`;
}

/** "252k of 400k" */
export function tokensLabel({ tokens, window, estimated, unknownBecause }: Session): string {
  if (unknownBecause !== null) return t('use unknown');
  if (tokens === null) return estimated ? t('compacted, no reply yet') : t('no reply yet');
  return window === null
    ? t('{0} tokens, window unknown', shortCount(tokens))
    : t('{0} of {1}', shortCount(tokens), shortCount(window));
}

export function detailLines(session: Session, { handoffAt }: Pick<Config, 'handoffAt'>): string[] {
  const { tokens, window, percent, model, estimated, tokensPerTurn, unknownBecause } = session;
  const windowDetail = localize(session.windowDetail);
  const isPast = (percent ?? 0) >= handoffAt;
  const turns = turnsUntil(session, isPast ? 100 : handoffAt);
  const pace = shortCount(tokensPerTurn ?? 0);
  const number = (value: number): string => value.toLocaleString('en-US');
  return [
    tokens === null
      ? unknownBecause === null
        ? t('Tokens: unknown until the next reply')
        : t('Tokens: unknown, because {0}', localize(unknownBecause))
      : estimated
        ? t('Tokens: about {0}, an estimate until the next reply', number(tokens))
        : t('Tokens: {0}', number(tokens)),
    window === null ? t('Window: {0}', windowDetail) : t('Window: {0}, {1}', number(window), windowDetail),
    t('Model: {0}', model ?? t('unknown')),
    turns === null
      ? t('Turns left: too few replies to estimate')
      : isPast
        ? t('Turns left: about {0} until the window is full, at {1} a turn', turns, pace)
        : t('Turns left: about {0} until {1}%, at {2} a turn', turns, handoffAt, pace),
  ];
}
