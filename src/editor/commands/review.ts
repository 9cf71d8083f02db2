// What the user can do while reviewing a handoff.
import { t } from '@vscode/l10n';
import { shortId } from '../../git/history';
import { completeHandoff } from '../../handoff/complete';
import type { Fate } from '../review/review-rows';
import { askText } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';
import type { Command } from './table';
import { offerFreshSession } from './resume';

export const commitReview: Command = async (services) => {
  const { reviews } = services;
  const review = reviews.current;
  if (!review) return;
  const { folder } = review;
  let outcome: string | undefined;
  await reviews.exclusively(async () => {
    await requireSaved(folder, [review.draft.file, review.draft.decisions?.file ?? []].flat());
    const project = await folder.open();
    const { commit, failure } = await inView('review', completeHandoff(project, review.draft, review.result));
    await reviews.close();
    if (failure) throw failure;
    outcome = commit === null ? t('Handed off, without a commit') : t('Handed off as {0}', shortId(commit));
  });
  if (outcome !== undefined) await offerFreshSession(services, folder, outcome);
};

export const editSubject: Command = async ({ reviews }) => {
  const choices = reviews.current?.choices;
  if (!choices) return;
  choices.subject = await askText({ title: t('Hand Off'), prompt: t('The commit’s subject'), value: choices.subject });
  reviews.tree.refresh();
};

export function decideStep(fate: Fate): Command {
  return async ({ reviews }, { text }) => {
    if (text !== undefined) await reviews.current?.decide(text, fate);
    reviews.tree.refresh();
  };
}
