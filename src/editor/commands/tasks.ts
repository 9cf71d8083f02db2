// Starting, switching, opening and finishing tasks.
import { existsSync } from 'node:fs';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { textOfError } from '../../base/errors';
import { localize } from '../../base/localize';
import { joinLines, sentences } from '../../base/message';
import { relativeName } from '../../base/paths';
import { readStateFiles } from '../../notes/state-files';
import { nameOfTask, requireTaskName } from '../../notes/task/files';
import type { Sessions } from '../../sessions/choose-session';
import { summarize } from '../../tasks/summary';
import { summaryMarkdown } from '../../tasks/summary-markdown';
import { changeLines, finishLines, finishTask, startTask, switchTask, type TaskChange } from '../../tasks/tasks';
import { withoutIcons, withoutLinks } from '../escape';
import { Folder } from '../folder';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command, Services } from '../services';
import { chooseFolder, chooseItem, chooseProject } from './choose';
import { openSource } from './files';
import { askText, confirmModal, likelyFirst, pick } from './input';
import { requireSaved } from './preconditions';

const SUMMARY = 'Task Summary.md';

/** A person's choice moves no session. */
function byPerson({ meter }: Services, folder: Folder): Sessions {
  return { session: undefined, sessions: meter.sessionsOf(folder) };
}

export const startNewTask: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const validateInput = (name: string): string | undefined => {
    try {
      requireTaskName(name.trim());
      return undefined;
    } catch (error) {
      return withoutLinks(localize(textOfError(error)));
    }
  };
  const name = await askText({
    title: t('Start Task ({0}/2)', 1),
    prompt: t('A short name, such as “refunds”'),
    validateInput,
  });
  const goal = await askText({ title: t('Start Task ({0}/2)', 2), prompt: t('What is the task for?') });
  announce(folder, await startTask(await folder.open(), name, goal, byPerson(services, folder)));
};

/** With a session as its target, this moves that session. */
export const switchToTask: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const { sessions } = byPerson(services, folder);
  const session = sessions.find(({ id }) => id === target.session);
  const { task, tasks } = await readStateFiles(project);
  const items = [undefined, ...tasks].map((one) => ({
    label: one ? withoutIcons(one.name) : t('Default task'),
    description: withoutIcons([one === task && t('current'), one?.branch].filter(Boolean).join(' · ')),
    name: nameOfTask(one),
  }));
  const name =
    target.id ??
    (
      await pick(
        likelyFirst(items, (item) => item.name !== nameOfTask(task)),
        { title: t('Switch Task') },
      )
    ).name;
  announce(folder, await switchTask(project, name, { session, sessions }), session === undefined);
};

function announce({ key: folder }: Folder, change: TaskChange, namesOthers = true): void {
  const { name, staying } = change;
  const [first] = staying;
  if (!first || !namesOthers) showSuccess(t('Now on the task “{0}”', name));
  else {
    const move = commandAction('baton.switchTask', { folder, id: name, session: first.session.id });
    notify(
      'info',
      localize(sentences(...changeLines(change))),
      staying.length === 1 ? { [t('Move It to This Task')]: move } : {},
    );
  }
}

/** The target's `text` is the folder of another worktree. */
export const openTask: Command = async (services, target) => {
  const { id, text: root, file } = target;
  const folder = await chooseFolder(services, target);
  const open =
    root === undefined ? folder : services.workspace.folders.find(({ status }) => status?.project.root === root);
  if (!open) {
    await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(root ?? ''), { forceNewWindow: true });
    return;
  }
  if (id !== undefined && id !== nameOfTask(open.status?.task)) {
    await switchTask(await open.open(), id, byPerson(services, open));
  }
  const name =
    file !== undefined && open.status && existsSync(file) ? relativeName(open.status.project.root, file) : undefined;
  await openSource(services, { folder: open.key, file: name });
};

export const finishChosenTask: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const { task, tasks, projectNotes } = await readStateFiles(await folder.open());
  const choices = likelyFirst(tasks, (one) => one === task);
  const { name, file } = await chooseItem(
    choices,
    target.id,
    (one) => ({ id: one.name, label: one.name }),
    t('No task is open here.'),
  );
  await confirmModal(
    t('Finish the task “{0}”?', name),
    [t('Its lessons and open issues move to {0}, and you get a summary for a pull request.', projectNotes.file)],
    t('Finish Task'),
  );
  await requireSaved(folder, [file, projectNotes.file]);
  const finished = await finishTask(await folder.open(), name);
  await closeTabsOf(folder.uriOf(file));
  const summary = joinLines(summaryMarkdown(finished.summary), localize);
  await services.documents.show(SUMMARY, summary);
  notify('info', localize(sentences(...finishLines(finished))), {
    [t('Copy Summary')]: () => vscode.env.clipboard.writeText(summary),
  });
};

/** The file has moved, so its tab would show it as deleted. */
function closeTabsOf(uri: vscode.Uri): Thenable<boolean> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return vscode.window.tabGroups.close(
    tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()),
  );
}

export const showSummary: Command = async (services, target) => {
  const summary = await summarize(await chooseProject(services, target));
  await services.documents.show(SUMMARY, joinLines(summaryMarkdown(summary), localize));
};
