// The tools with which an agent chooses its work: a task, and the next feature.
import { BatonError } from '../../base/errors';
import { english } from '../../base/message';
import { identityOf } from '../../base/process';
import { maskTokens } from '../../base/secrets';
import { clip, oneLine } from '../../base/text';
import { readBrief } from '../../brief/brief';
import { describePasses } from '../../evidence/receipts';
import { listFeatures } from '../../evidence/verify';
import { currentTask } from '../../notes/task/current';
import { asSession } from '../../sessions/choose-session';
import { assignmentLines, holderOf, takeFeature, type Holder } from '../../sessions/holds';
import { readStatus } from '../../status/status';
import { readTaskList, taskListLines } from '../../tasks/list';
import { summaryMarkdown } from '../../tasks/summary-markdown';
import { changeLines, finishLines, finishTask, startTask, switchTask } from '../../tasks/tasks';
import { sessionsOf } from './session-tools';
import { optional, string, tool, type Caller } from './tool';

export const taskTool = tool({
  about: 'If asked: start, switch, list or finish.',
  parameters: {
    action: string,
    name: optional(string),
    goal: optional(string),
  },
  async run({ action, name, goal = '' }, caller) {
    const { session, sessions } = await sessionsOf(caller);
    const project = asSession(caller.project, session);
    if (action === 'list') return taskListLines(await readTaskList(await readStatus(project), sessions));
    if (action === 'finish') {
      const finished = await finishTask(project, name);
      return [...finishLines(finished), '', ...summaryMarkdown(finished.summary)];
    }
    if (action !== 'start' && action !== 'switch') {
      throw new BatonError('usage', '"action" must be start, switch, list or finish, so nothing was done.');
    }
    if (name === undefined) throw new BatonError('usage', '"name" is missing, so nothing was done.');
    const change = await (action === 'start'
      ? startTask(project, name, goal, { session, sessions })
      : switchTask(project, name, { session, sessions }));
    const brief = action === 'switch' && (await readBrief(project, { sessions: session ? [session.id] : [] }));
    return [
      `You are on the task “${change.name}” now. Its notes are in ${change.file}.`,
      ...changeLines(change),
      brief,
    ];
  },
});

export const nextFeatureTool = tool({
  about: 'Take the next feature.',
  parameters: {},
  async run(_, caller) {
    const holder = await holderOfCaller(caller);
    const project = asSession(caller.project, holder);
    const [features, task] = await Promise.all([listFeatures(project), currentTask(project)]);
    const assignment = await takeFeature(project, features, { task, holder });
    const { next } = assignment;
    const count = `Features: ${english(describePasses(features))}.`;
    if (!next) return [`${count} None is left to start.`, ...assignmentLines(assignment)];
    return [
      `${count} Next, as the list has it:`,
      ...[`${next.id}: ${next.title}`, ...next.steps.map((step, index) => `${index + 1}. ${step}`)].map(
        (line) => `> ${clip(oneLine(line), 1000)}`,
      ),
      next.command === null ? 'It has no verify command yet.' : `> verify: ${oneLine(maskTokens(next.command))}`,
      ...assignmentLines(assignment),
    ];
  },
});

/** A client whose session cannot be found is known by its server's process. */
export async function holderOfCaller(caller: Caller): Promise<Holder> {
  const { session } = await sessionsOf(caller);
  return session
    ? holderOf(session)
    : {
        id: caller.session ?? `mcp-${process.pid}`,
        agentName: 'an MCP client',
        transcript: null,
        process: identityOf(),
      };
}
