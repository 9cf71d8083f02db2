// How far a feature's pass can be believed, in icon and words.
import { t } from '@vscode/l10n';
import { describeReceipt, type JudgedFeature, type Receipt, type Standing } from '../../evidence/receipts';
import { fromCore } from '../language/core-words';
import { COLORS } from './row';

interface Looks {
  icon: string;
  color?: string;
  /** Short enough for a row. */
  words: string;
  sentence: string;
}

export function standingLooks({ standing, receipt }: JudgedFeature): Looks {
  const looks: Record<Standing, Looks> = {
    'not-passing': { icon: 'circle-large-outline', words: t('not passing'), sentence: t('Not passing') },
    claimed: {
      icon: 'unverified',
      color: COLORS.warning,
      words: t('claimed'),
      sentence: t('Claimed: marked as passing, with no receipt'),
    },
    current: { icon: 'pass-filled', color: COLORS.good, words: t('verified'), sentence: t('Verified on this code') },
    older:
      receipt?.current === false
        ? {
            icon: 'pass',
            color: COLORS.good,
            words: t('verified on older code'),
            sentence: t('Verified on older code'),
          }
        : {
            icon: 'pass',
            color: COLORS.good,
            words: t('verified, code unknown'),
            sentence: t('Verified; without git, Baton cannot tell on which code'),
          },
    confirmed: {
      icon: 'account',
      color: COLORS.good,
      words: t('confirmed by hand'),
      sentence: t('Confirmed by a person'),
    },
    failed: {
      icon: 'close',
      color: COLORS.bad,
      words: t('failed'),
      sentence: t('Not passing: it failed when it was tried'),
    },
    regressed: {
      icon: 'error',
      color: COLORS.bad,
      words: t('regressed'),
      sentence: t('Regressed: it was verified before, and fails now'),
    },
  };
  return looks[standing];
}

export function receiptText(feature: JudgedFeature, receipt: Receipt): string {
  const { byHand, command, time, current, fingerprint } = receipt;
  const code = current === null ? t('unknown') : current ? t('as it is now') : t('older than the present code');
  return [
    t('Feature {0}: {1}', feature.id, feature.title),
    ...feature.steps.map((step, index) => `  ${index + 1}. ${step}`),
    '',
    standingLooks(feature).sentence,
    t('Result: {0}', fromCore(describeReceipt(receipt))),
    t('Time: {0}', new Date(time).toLocaleString()),
    t('Code: {0}', fingerprint === null ? code : `${fingerprint.slice(0, 12)}, ${code}`),
    ...(byHand ? [] : ['', `$ ${command ?? ''}`]),
  ].join('\n');
}
