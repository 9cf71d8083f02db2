// The opening message of a run's session: its role, its job, and the brief.
import { english } from '../base/message';
import { oneLine } from '../base/text';
import { readTextFile, type ProjectLocation } from '../base/text-file';
import { writeBrief } from '../brief/brief';
import type { JudgedFeature } from '../evidence/receipts';
import { readJournal } from '../journal/journal';
import { ROLES, type PlanRecord, type Role, type Step } from '../journal/run-records';
import { readStatus } from '../status/status';
import { directionsOf } from '../work/latest-run';
import { subjectOf, type Run } from './active-run';
import cleaner from './prompts/cleaner.md';
import coder from './prompts/coder.md';
import initializer from './prompts/initializer.md';
import repairer from './prompts/repairer.md';
import reviewer from './prompts/reviewer.md';
import rules from './prompts/rules.md';

export const DEFAULT_PROMPTS: Record<Role, string> = { initializer, coder, repairer, reviewer, cleaner };

/** The prompts that a project overrides, in `.baton/prompts/ROLE.md`. */
export async function projectPrompts(place: ProjectLocation): Promise<PlanRecord['prompts']> {
  const found = await Promise.all(
    ROLES.map(async (role) => [role, (await readTextFile(place, `.baton/prompts/${role}.md`))?.text] as const),
  );
  return Object.fromEntries(found.filter(([, text]) => text?.trim()));
}

export async function promptFor(run: Run, step: Step): Promise<string> {
  const { plan, state, project } = run;
  const { role } = step;
  const status = await readStatus(project);
  const feature = status.features?.items.find(({ key }) => key === step.feature?.key);
  const directions = directionsOf(await readJournal(project)).map(({ text }) => `- ${oneLine(text)}`);
  const feedback = role !== 'reviewer' && state.feedback?.about === subjectOf(step) && english(state.feedback.text);
  const section = (title: string, text: string | false | null | undefined): string[] =>
    text ? [`## ${title}\n${text.trim()}`] : [];
  return [
    `Baton: ${role} session ${state.sessions} of an unattended run.`,
    (plan.prompts[role] ?? DEFAULT_PROMPTS[role]).trim(),
    ...section('The goal', (role === 'initializer' || (plan.goal?.length ?? 0) < 2000) && plan.goal),
    ...section('Your feature', feature && describeFeature(feature)),
    ...section('The user’s directions, which come before all else', directions.join('\n')),
    ...section('What has happened', feedback),
    ...section('Rules', role !== 'initializer' && rules),
    await writeBrief(status, 'run'),
  ].join('\n\n');
}

function describeFeature({ id, title, detail, steps, verify }: JudgedFeature): string {
  const lines = [`${id}: ${title}`, detail, ...steps.map((step, index) => `${index + 1}. ${step}`)];
  return [
    ...lines.filter((line) => line !== null).map((line) => `> ${oneLine(line)}`),
    verify === null
      ? 'It has no command yet. Add a "verify" field to its entry: a shell command that fails unless the feature works from end to end.'
      : `Its command: \`${oneLine(verify)}\``,
  ].join('\n');
}
