// `baton task`: start, switch, list and finish.
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { msg, type Text } from '../../base/message';
import { shellQuote } from '../../base/shell';
import { SessionFinder } from '../../context/session-finder';
import type { Project } from '../../git/project';
import { findSessions, type Sessions } from '../../sessions/choose-session';
import { readStatus } from '../../status/status';
import { readTaskList, taskListLines, workplaceJson } from '../../tasks/list';
import { summaryJson, summaryMarkdown } from '../../tasks/summary-markdown';
import { changeLines, finishLines, finishTask, startTask, switchTask, type TaskChange } from '../../tasks/tasks';
import { Cli, jsonOption } from '../cli';

export function addTask(cli: Cli): void {
  const task = cli.program
    .command('task')
    .summary(t('start, switch, list or finish tasks'))
    .description(t('work on several tasks, each with its own goal, steps and issues'));
  const sessionOption = (): Option<'--session <id>'> =>
    new Option('--session <id>', t('the session to put on the task (default: this shell’s)'));

  task
    .command('start')
    .description(t('begin a task on this branch, and switch to it'))
    .argument('<name>', t('a short name'))
    .requiredOption('--goal <text>', t('what the task is for'))
    .addOption(sessionOption())
    .addOption(jsonOption())
    .action(async (name, options) => {
      const project = await cli.project();
      const change = await startTask(project, name, options.goal, await callingSession(project, options.session));
      reportChange(cli, options, change, msg`Started the task “${change.name}”, in ${change.file}.`);
    });

  task
    .command('switch')
    .description(t('continue another task; “default” is the project’s own notes'))
    .argument('<name>', t('the task’s name'))
    .addOption(sessionOption())
    .addOption(jsonOption())
    .action(async (name, options) => {
      const project = await cli.project();
      const change = await switchTask(project, name, await callingSession(project, options.session));
      reportChange(cli, options, change, msg`Switched to the task “${change.name}”, in ${change.file}.`);
    });

  task
    .command('list')
    .description(t('list the open tasks of every branch and worktree'))
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const list = await readTaskList(
        await readStatus(project),
        await new SessionFinder(project.root).sessions(project.config),
      );
      const waiting = list.waiting.map(({ name, file, branch }) => ({
        name,
        file,
        root: null,
        current: false,
        branch,
        sessions: [],
        next: null,
        needsUser: null,
      }));
      cli.report(options, { tasks: [...list.atWork.map(workplaceJson), ...waiting] }, taskListLines(list));
    });

  task
    .command('finish')
    .description(t('keep a task’s lessons and open issues, return to the default task, and print a summary'))
    .argument('[name]', t('the task’s name (default: the current task)'))
    .addOption(jsonOption())
    .action(async (name, options) => {
      const finished = await finishTask(await cli.project(), name);
      const { summary, ...rest } = finished;
      // Only the summary goes to standard output, so that it can be piped into a pull request.
      cli.report(options, { ...rest, summary: summaryJson(summary) }, summaryMarkdown(summary));
      if (!options.json) cli.warn('', ...finishLines(finished));
    });
}

/** Unlike a handoff, this never guesses the session: a person's choice must not move an agent that is at work. */
async function callingSession(project: Project, id: string | undefined): Promise<Sessions> {
  const { session, sessions } = await findSessions(project, id);
  return { sessions, session: id !== undefined || project.callers?.includes(session?.id ?? '') ? session : undefined };
}

function reportChange(cli: Cli, options: { json?: true }, change: TaskChange, outcome: Text): void {
  const { name, file, staying } = change;
  const [first] = staying;
  cli.report(options, { name, file, staying: staying.map(({ session, task }) => ({ session: session.id, task })) }, [
    outcome,
    ...changeLines(change),
    first && msg`To move a session too, run \`baton task switch ${shellQuote(name)} --session ${first.session.id}\`.`,
  ]);
}
