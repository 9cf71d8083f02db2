// What the user can do while reviewing a handoff.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { shortId } from '../../git/history';
import type { HandoffResult } from '../../handoff/complete';
import { notify } from '../notify';
import { quotesOf } from '../review/draft-edits';
import type { Review } from '../review/review';
import type { StepAction } from '../review/review-rows';
import type { Command } from '../services';
import { describeLeftOut, listFiles } from './checkpoint';
import { askText, Cancelled, confirmModal } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';
import { offerFreshSession } from './resume';

export const commitReview: Command = async (services) => {
  const { reviews } = services;
  const review = reviews.current;
  if (!review) return;
  const { folder, commits } = review;
  let outcome: string | undefined;
  await reviews.exclusively(async () => {
    await confirmEmptied(review);
    await requireSaved(folder, [review.draft.file, review.draft.decisions?.file ?? []].flat());
    await inView('review', review.leaveOutUnseen());
    if (review !== reviews.current) return;
    if (review.commits && !commits) {
      reviews.show();
      notify('info', t('A commit can be made now. Look at the files, then choose Commit Handoff.'));
      return;
    }
    const result = await inView('review', reviews.complete(review, commits));
    if (result.failure) throw result.failure;
    outcome = announce(result);
  });
  if (outcome !== undefined) await offerFreshSession(services, folder, outcome);
};

async function confirmEmptied(review: Review): Promise<void> {
  if (!review.isEmptied) return;
  const restore = t('Restore the Draft');
  const answer = await confirmModal(
    t('The draft is empty, or nearly so.'),
    [t('Continuing erases the notes in {0}, which the next session starts from.', review.draft.file)],
    restore,
    t('Erase the Notes'),
  );
  if (answer !== restore) return;
  await review.restore();
  throw new Cancelled();
}

/** Returns the title for the next picker. A title has little room, so longer lists of files go in a notification. */
function announce(result: HandoffResult): string {
  const { commit, files } = result;
  const leftOut = describeLeftOut(result);
  const named = listFiles(files);
  if (leftOut) notify('info', commit === null ? leftOut : `${t('Committed {0}.', named)} ${leftOut}`);
  if (commit === null) return t('Handed off, without a commit');
  return files.length <= 2
    ? t('Handed off as {0}, with {1}', shortId(commit), named)
    : t('Handed off as {0}, with {1} files', shortId(commit), files.length);
}

export const showFailure: Command = async ({ reviews, documents }) => {
  const error = reviews.current?.failedCommit?.error;
  if (error) await documents.show('git.log', [localize(error.text), error.output].filter(Boolean).join('\n\n'));
};

export const editSubject: Command = async ({ reviews }) => {
  const review = reviews.current;
  if (!review) return;
  const value = review.subject;
  review.choices.subject = await askText({ title: t('Hand Off'), prompt: t('The commit’s subject'), value });
  reviews.tree.refresh();
};

export const addQuote: Command = async ({ reviews: { current } }, { text }) => {
  const activity = current?.draft.author?.activity;
  const quote = activity && quotesOf(activity).find((said) => said.text === text);
  if (quote) await current.quote(quote);
};

export function decideStep(action: StepAction): Command {
  return async ({ reviews }, { text }) => {
    if (text !== undefined) await reviews.current?.decide(text, action);
    reviews.tree.refresh();
  };
}
