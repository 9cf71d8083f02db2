// Prompts for the user to give their agent.
import { agentById } from '../adapters/registry';
import { STATE_KINDS } from '../base/config';
import { atMost, joinLines } from '../base/message';
import { maskTokens } from '../base/secrets';
import { shellQuote } from '../base/shell';
import { clip, fillTemplate, oneLine } from '../base/text';
import type { Session } from '../context/session';
import { makesCommits, type Project } from '../git/project';
import { numberedSteps } from '../notes/progress/match';
import { fileFor, type StateFiles } from '../notes/state-files';
import askHandoff from './prompts/ask-handoff.md';
import compactTemplate from './prompts/compact.md';
import expandGoal from './prompts/expand-goal.md';
import proposeCommands from './prompts/propose-commands.md';

const STEPS_LISTED = 20;

function fileNames(state: StateFiles): Record<string, string> {
  return Object.fromEntries(STATE_KINDS.map((kind) => [kind, fileFor(state, kind)]));
}

/** `baton` is shell text that runs the command line on this project. */
export function askHandoffPrompt(project: Project, state: StateFiles, session: Session, baton: string): string {
  return fillTemplate(askHandoff, { ...handoffFields(project, state, session.id), baton });
}

/** The template values that every request for a handoff uses. */
export function handoffFields(project: Project, state: StateFiles, session: string): Record<string, string> {
  const steps = numberedSteps(state.current).map(
    ({ text }, index) => `[${index + 1}] ${clip(oneLine(maskTokens(text)), 120)}`,
  );
  const instruction =
    'These steps are open in the notes. Update them in that handoff: give the number of each finished one as `done` and of each obsolete one as `drop`, or give the whole new list as `next` with `--replace-next`.';
  return {
    ...fileNames(state),
    session: shellQuote(session),
    commit: makesCommits(project) ? 'commits your work' : 'makes no commit',
    steps: steps.length > 0 ? `\n${instruction}\n${joinLines(atMost(steps, STEPS_LISTED))}` : '',
  };
}

export function expandGoalPrompt(project: Project, state: StateFiles, goal: string, baton: string): string {
  const commit = makesCommits(project) ? `, and commit with \`${baton} checkpoint -m "Plan the features"\`` : '';
  return fillTemplate(expandGoal, { ...fileNames(state), baton, goal, commit });
}

export function proposeCommandsPrompt(state: StateFiles, baton: string): string {
  return fillTemplate(proposeCommands, { ...fileNames(state), baton });
}

export function compactInstruction(state: StateFiles): string {
  return oneLine(fillTemplate(compactTemplate, fileNames(state)));
}

/** If the agent's `/compact` takes no instruction, returns a message to send just before that command. */
export function compactPrompt(state: StateFiles, session: Session): string {
  const { compact } = agentById(session.agent);
  const instruction = compactInstruction(state);
  return compact?.takesInstruction
    ? `${compact.command} ${instruction}`
    : `Baton: I will compact this conversation next. Do no work now; this is for your summary. ${instruction}`;
}
