// The tools that Baton offers to agents. Each is a thin caller of the core, and has the name of its command.
import { BatonError } from '../../base/errors';
import { maskTokens } from '../../base/secrets';
import { clip, oneLine, plural } from '../../base/text';
import { sessionsOfThisShell } from '../../context/agents';
import { repairList } from '../../evidence/guard/repair';
import { describeProposal, proposeRetirement } from '../../evidence/guard/retire';
import { describePasses } from '../../evidence/receipts';
import { commandFor, featureNamed, listFeatures, verifyFeature } from '../../evidence/verify';
import { readBrief } from '../../handoff/brief/brief';
import { selectionOf } from '../../handoff/changes';
import { createCheckpoint } from '../../handoff/checkpoint';
import { recall } from '../../handoff/recall/recall';
import { recallLines } from '../../handoff/recall/report';
import { checkpointLines, noteLines, problemLines, verificationLines } from '../../handoff/report';
import { nextFeature } from '../../notes/features/feature';
import { recordDecision, recordNote } from '../../notes/write';
import { sessionsOf } from './calling-session';
import { context, handoff, NOTE, noteOf, SELECTION } from './session-tools';
import { askAboutResembling } from './settle-steps';
import { optional, requireAllowed, string, strings, tool, type Tool } from './tool';
import { ask, block, deliver, wait } from './work-tools';

export const TOOLS: Record<string, Tool> = {
  brief: tool({
    about: 'The task’s state and next steps.',
    parameters: {},
    readOnly: true,
    async run(_, { project, session }) {
      const sessions = session === undefined ? sessionsOfThisShell() : [session ?? []].flat();
      return [await readBrief(project, { sessions })];
    },
  }),

  recall: tool({
    about: 'Search notes and history: did we try this?',
    parameters: { words: strings, limit: optional(string) },
    readOnly: true,
    run: async ({ words, limit }, { project }) => recallLines(await recall(project, words.join(' '), limit)),
  }),

  context,

  next_feature: tool({
    about: 'The next feature.',
    parameters: {},
    readOnly: true,
    async run(_, { project }) {
      const features = await listFeatures(project);
      const next = nextFeature(features);
      const count = `Features: ${describePasses(features)}.`;
      if (!next) return [`${count} None is left to start.`];
      return [
        `${count} Next, as the list has it:`,
        ...[`${next.id}: ${next.title}`, ...next.steps.map((step, index) => `${index + 1}. ${step}`)].map(
          (line) => `> ${clip(oneLine(line), 1000)}`,
        ),
        next.command === null ? 'It has no verify command yet.' : `> verify: ${oneLine(maskTokens(next.command))}`,
      ];
    },
  }),

  note: tool({
    about: 'Update the notes. done and drop take a step’s number or words.',
    parameters: NOTE,
    async run(given, { project, session }) {
      const note = noteOf(given);
      await askAboutResembling(project, session, note);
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
    },
    async run({ constraint, ...decision }, { project }) {
      const { file, line, warnings } = await recordDecision(project, { ...decision, constraints: constraint });
      return [...problemLines(warnings), `Recorded in ${file}:${line}.`];
    },
  }),

  verify: tool({
    about: 'Run a feature’s command to set passes. Never set it by hand.',
    parameters: { id: string, command: optional(string, 'If it has none') },
    async run({ id, command: given }, { project, signal }) {
      const feature = featureNamed(await listFeatures(project), id);
      const command = commandFor(feature, given);
      await requireAllowed(project, command, [
        'verify',
        id,
        ...(command === feature.command ? [] : ['--', 'sh', '-c', command]),
      ]);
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
      return [
        guard?.snapshot
          ? `Repaired ${plural(guard.violations.length, 'violation')} in ${guard.file}.`
          : 'There is nothing to repair.',
      ];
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
      const { project } = caller;
      const { guard, ...checkpoint } = await createCheckpoint(project, {
        subject: message,
        why,
        ...(await sessionsOf(caller)),
        ...(await selectionOf(project.root, project.root, given)),
      });
      return checkpointLines(checkpoint, guard);
    },
  }),

  handoff,
  ask,
  wait,
  block,
  deliver,
};
