// The tools that Baton offers to agents. Each is a thin caller of the core, and has the name of its command.
// Only the user can answer a question, or approve or resolve an action, so no tool does.
import { sessionsOfThisShell } from '../../adapters/registry';
import { BatonError } from '../../base/errors';
import { english, plural } from '../../base/message';
import { readBrief } from '../../brief/brief';
import { repairList } from '../../evidence/guard/repair';
import { describeProposal, proposeRetirement } from '../../evidence/guard/retire';
import { commandFor, featureNamed, listFeatures, verifyFeature } from '../../evidence/verify';
import type { Project } from '../../git/project';
import { selectionOf } from '../../handoff/changes';
import { createCheckpoint } from '../../handoff/checkpoint';
import { checkpointLines, decisionLines, noteLines, verificationLines } from '../../handoff/report';
import { recordDecision } from '../../notes/decisions/record';
import { recordNote } from '../../notes/write';
import { recall, recallLines } from '../../recall/recall';
import { asSession } from '../../sessions/choose-session';
import { addDeliverable as deliverFile } from '../../work/deliverables';
import { openPendingItem, resolvePendingItem, type NewPendingItem } from '../../work/pending-items';
import { confirmSimilarSteps, contextTool, handoffTool, NOTE, noteOf, SELECTION, sessionsOf } from './session-tools';
import { holderOfCaller, nextFeatureTool, taskTool } from './task-tools';
import { boolean, optional, requireAllowed, string, strings, tool, type Tool } from './tool';

const OVER = optional(string, 'Id to close');

export const ask = tool({
  about: 'Ask the user, and continue other work.',
  parameters: { text: string, option: optional(strings) },
  async run({ text, option }, { project }) {
    const { id } = await openPendingItem(project, { kind: 'question', text, options: option });
    return [`Asked as ${id}. The answer will come in a message from Baton, or in a brief. Do not wait for it.`];
  },
});

export const wait = tool({
  about: 'Record an awaited result.',
  parameters: { text: optional(string), until: optional(string, 'Command that then exits 0'), over: OVER },
  run: async ({ text = '', until, over }, { project }) => [
    await openOrClose(project, { kind: 'wait', text, until }, over),
    until !== undefined && 'Its command is polled once the user has allowed it.',
  ],
});

export const block = tool({
  about: 'Record a missing precondition.',
  parameters: { text: optional(string), over: OVER },
  run: async ({ text = '', over }, { project }) => [await openOrClose(project, { kind: 'block', text }, over)],
});

export const deliver = tool({
  about: 'Mark a file as a result for the user.',
  parameters: { path: string, title: string, draft: optional(boolean) },
  async run({ path, title, draft = false }, { project }) {
    return [`Delivered ${(await deliverFile(project, path, title, draft)).path}${draft ? ' as a draft' : ''}.`];
  },
});

async function openOrClose(project: Project, item: NewPendingItem, over: string | undefined): Promise<string> {
  if (over === undefined) return `Recorded as ${(await openPendingItem(project, item)).id}.`;
  if (item.text) throw new BatonError('usage', 'Give "text" or "over", not both.');
  return `Closed ${(await resolvePendingItem(project, over, { by: 'agent', answer: null })).id}.`;
}

export const TOOLS: Record<string, Tool> = {
  brief: tool({
    about: 'The task’s state.',
    parameters: {},
    readOnly: true,
    async run(_, caller) {
      const { project, session } = caller;
      const sessions = session === undefined ? sessionsOfThisShell() : [session ?? []].flat();
      return [await readBrief(project, { sessions, holder: await holderOfCaller(caller) })];
    },
  }),

  recall: tool({
    about: 'Search notes and history.',
    parameters: { words: strings, limit: optional(string) },
    readOnly: true,
    run: async ({ words, limit }, { project }) => recallLines(await recall(project, words.join(' '), limit)),
  }),

  context: contextTool,

  next_feature: nextFeatureTool,
  task: taskTool,
  note: tool({
    about: 'Update the notes. done, drop: a number or words.',
    parameters: NOTE,
    async run(given, { project, session }) {
      const note = noteOf(given);
      await confirmSimilarSteps(project, session, note);
      return noteLines(await recordNote(project, note));
    },
  }),

  decide: tool({
    about: 'Record a decision.',
    parameters: {
      title: string,
      why: string,
      rejected: optional(strings, 'Alternatives, and why not'),
      constraint: optional(strings, 'What must stay true'),
      supersedes: optional(string),
    },
    async run({ constraint, ...decision }, { project }) {
      return decisionLines(await recordDecision(project, { ...decision, constraints: constraint }));
    },
  }),

  verify: tool({
    about: 'Run a feature’s command to set passes. Never set it by hand.',
    parameters: { id: string, command: optional(string) },
    async run({ id, command: given }, { project, signal }) {
      const feature = featureNamed(await listFeatures(project), id);
      const command = commandFor(feature, given);
      const commandWords = command === feature.command ? [] : ['--', 'sh', '-c', command];
      await requireAllowed(project, command, ['verify', id, ...commandWords]);
      const verification = await verifyFeature(project, feature, { command, signal });
      if (!verification) throw new BatonError('failed', 'Cancelled. Nothing is recorded.');
      return verificationLines(feature, verification, given, true);
    },
  }),

  repair: tool({
    about: 'Repair the feature list.',
    parameters: {},
    async run(_, { project }) {
      const guard = await repairList(project);
      if (!guard?.snapshot) return ['There is nothing to repair.'];
      return [`Repaired ${english(plural(guard.violations.length, 'violation'))} in ${guard.file}.`];
    },
  }),

  retire: tool({
    about: 'Propose to drop a feature.',
    parameters: { id: string, why: string },
    run: async ({ id, why }, { project }) => [describeProposal(await proposeRetirement(project, id, why))],
  }),

  checkpoint: tool({
    about: 'Commit your work.',
    parameters: { message: string, why: optional(string), ...SELECTION },
    async run({ message, why, ...given }, caller) {
      const found = await sessionsOf(caller);
      const project = asSession(caller.project, found.session);
      const { guard, ...checkpoint } = await createCheckpoint(project, {
        subject: message,
        why,
        ...found,
        ...(await selectionOf(project.root, project.root, given)),
      });
      return checkpointLines(checkpoint, guard);
    },
  }),

  handoff: handoffTool,
  ask,
  wait,
  block,
  deliver,
};
