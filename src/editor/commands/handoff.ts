// Hand Off, up to the review.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { isHooked } from '../../agent/connect/connections';
import { requestHandoff } from '../../agent/hook/notices';
import { BatonError } from '../../base/errors';
import { sessionName, type Session } from '../../context/session';
import { hasConversation } from '../../handoff/claude-draft';
import { prepareHandoff } from '../../handoff/prepare';
import { askHandoffPrompt } from '../../handoff/prompts';
import { readStateFiles } from '../../notes/state-files';
import { asSession, chooseSession } from '../../sessions/choose-session';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import { openSessions } from '../meter/meter';
import { notify } from '../notify';
import type { Command, Services } from '../services';
import type { Target } from '../sidebar/row';
import { batonCommand, copyForAgent } from './agent-prompt';
import { chooseFolder } from './choose';
import { agreeOnPlan, redraftWithProgress } from './claude';
import { ensureNotesFile } from './files';
import { likelyFirst, pick } from './input';
import { requireSaved } from './preconditions';
import { withOutput } from './progress';
import { offerFreshSession } from './resume';
import { sessionItem } from './session';

type Author = 'agent' | 'local' | 'claude';

export const startHandoff: Command = (services, target) =>
  services.reviews.startOnce(async () => {
    const { folder, session } = await chooseFolderAndSession(services, target);
    // The notification's button can still be clicked after the session has handed off.
    if (services.meter.in(folder).some((metered) => metered.session.id === target.session && metered.handoff)) {
      await offerFreshSession(services, folder, t('This session has already handed off'), target.session);
      return;
    }
    const hooked = session?.live === true && isHooked(session.id, folder.connections, folder.status?.journal);
    const author = session ? await chooseAuthor(session, hooked) : 'local';
    if (session && author === 'agent') await askAgent(services, folder, session, hooked);
    else await draftForReview(services, folder, session, author);
  });

/** Also offers sessions that have ended, because those are the main use of a draft by Claude. */
export const draftWithClaude: Command = (services, target) =>
  services.reviews.startOnce(async () => {
    const items = services.meter.sessions.filter(({ session }) => hasConversation(session)).map(sessionItem);
    const [first] = items;
    if (!first) {
      const message = t('No agent’s session was found here for Claude to draft from.');
      throw new BatonError('usage', message);
    }
    const named = items.length === 1 ? first : items.find(({ metered }) => metered.session.id === target.session);
    const { metered } =
      named ?? (await pick(items, { title: t('Draft with Claude'), placeHolder: t('Which session?') }));
    await draftForReview(services, metered.folder, metered.session, 'claude');
  });

/** No hook fires while a session waits for its user, so an idle session gets the request with the next message. */
async function askAgent(services: Services, folder: Folder, session: Session, hooked: boolean): Promise<void> {
  await ensureNotesFile(folder, t('Hand Off'));
  const project = asSession(await folder.open(), session);
  const name = sessionName(session);
  if (hooked) {
    await requestHandoff(project, session);
    notify(
      'info',
      session.busy
        ? t('{0} will be asked after its current step.', name)
        : t('{0} will be asked when you send your next message.', name),
    );
    return;
  }
  const command = await batonCommand(services, project, session.agent);
  const prompt = askHandoffPrompt(project, await readStateFiles(project), session, command);
  await copyForAgent(services, prompt, t('The prompt is copied. Paste it into {0}.', name));
}

async function draftForReview(
  services: Services,
  folder: Folder,
  session: Session | undefined,
  author: Author,
): Promise<void> {
  await ensureNotesFile(folder, t('Hand Off'));
  await requireSaved(folder);
  const project = asSession(await folder.open(), session);
  const plan = author === 'claude' && (await agreeOnPlan(services, project, session));
  const steps = {
    snapshot: t('taking a snapshot'),
    check: t('running {0}; Cancel skips it', project.config.check ?? ''),
    draft: t('drafting the notes'),
  };
  const draft = await withOutput(
    session ? t('Handing off {0}', sessionName(session)) : t('Handing off'),
    (options, report) =>
      prepareHandoff(project, {
        ...options,
        session,
        sessions: services.meter.sessionsOf(folder),
        onStep: (step) => report(steps[step]),
      }),
  );
  await services.reviews.open(folder, plan ? await redraftWithProgress(project, draft, plan) : draft);
}

async function chooseFolderAndSession(
  services: Services,
  target: Target,
): Promise<{ folder: Folder; session: Session | undefined }> {
  const { meter, workspace } = services;
  const named = meter.sessions.filter(({ session }) => session.id === target.session);
  // A session may work in several folders, and each has its own notes.
  const chosen = named.length > 1 ? await chooseFolder(services, target) : named[0]?.folder;
  if (chosen) return { folder: chosen, session: named.find(({ folder }) => folder === chosen)?.session };
  // Ask for the folder unless every folder has a live session, because a folder without one can also hand off.
  const folder =
    workspace.folders.length > 1 &&
    workspace.folders.every((open) => meter.live.some((metered) => metered.folder === open))
      ? undefined
      : await chooseFolder(services, target);
  const live = likelyFirst(
    (folder ? [folder] : workspace.folders).flatMap((open) => openSessions(meter.in(open), meter.pinned)),
    (metered) => metered === meter.shown,
  );
  if (folder && live.length < 2) {
    const lastHandoff = folder.status?.journal?.latest('handoff');
    return { folder, session: live[0]?.session ?? chooseSession(meter.sessionsOf(folder), undefined, lastHandoff) };
  }
  return (await pick(live.map(sessionItem), { title: t('Hand Off'), placeHolder: t('Which session?') })).metered;
}

async function chooseAuthor(session: Session, hooked: boolean): Promise<Author> {
  const name = session.agentName;
  const choices: (vscode.QuickPickItem & { author: Author; applies: boolean })[] = [
    {
      label: `$(comment-discussion) ${t('Ask the Agent')}`,
      detail: hooked
        ? t('Only the agent still knows the reasons. Its hooks pass the request on.')
        : t('Only the agent still knows the reasons. Copies a prompt that asks it to write the handoff.'),
      author: 'agent',
      applies: session.live,
    },
    {
      label: `$(${session.busy ? 'warning' : 'edit'}) ${t('Hand Off Now')}`,
      detail: session.busy
        ? t('{0} is in mid-turn, so half-finished edits may be committed.', name)
        : t('Baton drafts the notes from git and the check, for you to review.'),
      author: 'local',
      applies: true,
    },
    {
      label: `$(sparkle) ${t('Draft with Claude…')}`,
      detail: t('For an agent that cannot answer. Sends the transcript to Claude, with your API key.'),
      author: 'claude',
      applies: hasConversation(session) && !hooked,
    },
  ];
  const offered = choices.filter(({ applies }) => applies);
  if (offered.length === 1) return 'local';
  const { author } = await pick(offered, {
    title: withoutIcons(t('Hand Off {0}', sessionName(session))),
    placeHolder: session.busy
      ? t('{0} is in mid-turn. It is best to let it finish.', name)
      : t('Who writes the handoff?'),
  });
  return author;
}
