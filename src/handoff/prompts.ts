// Prompts for the user to give their agent.
import { shellQuote } from '../base/shell';
import { fill, oneLine } from '../base/text';
import { AGENTS } from '../context/agents';
import type { Session } from '../context/session';
import { defaultName } from '../notes/candidates';
import type { StateFiles } from '../notes/state-files';
import askHandoff from './prompts/ask-handoff.md';
import compact from './prompts/compact.md';
import expandGoal from './prompts/expand-goal.md';
import proposeCommands from './prompts/propose-commands.md';

export function fileNames({ sources }: StateFiles): Record<string, string> {
  return {
    progress: sources.progress.file ?? defaultName('progress'),
    decisions: sources.decisions.file ?? defaultName('decisions'),
    features: sources.features.file ?? defaultName('features'),
  };
}

/** `baton` is shell text that runs the command line on this project. */
export function askHandoffPrompt(state: StateFiles, session: Session, baton: string): string {
  return fill(askHandoff, { ...fileNames(state), baton, session: shellQuote(session.id) });
}

export function expandGoalPrompt(state: StateFiles, goal: string, baton: string): string {
  return fill(expandGoal, { ...fileNames(state), baton, goal });
}

export function proposeCommandsPrompt(state: StateFiles, baton: string): string {
  return fill(proposeCommands, { ...fileNames(state), baton });
}

export function compactInstruction(state: StateFiles): string {
  return oneLine(fill(compact, fileNames(state)));
}

/** Where `/compact` takes no instruction, this is a message to send just before it. */
export function compactPrompt(state: StateFiles, session: Session): string {
  const instruction = compactInstruction(state);
  return AGENTS[session.agent].compactTakesInstruction
    ? `/compact ${instruction}`
    : `Baton: I will compact this conversation next. Do no work now; this is for your summary. ${instruction}`;
}
