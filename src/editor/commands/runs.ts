// Starting and controlling a run, and reviewing and merging its work.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { AGENTS, HEADLESS } from '../../adapters/registry';
import { describeDuration, parseDuration } from '../../base/duration';
import { localize } from '../../base/localize';
import { english } from '../../base/message';
import type { Limits, PlanRecord } from '../../journal/run-records';
import { runLog } from '../../run/active-run';
import { changesOfRun, createRun, haltRun, launchRunner, mergeRun as merge, tellRun } from '../../run/control';
import { summarizeRun, summaryLines } from '../../run/describe';
import { engineOf } from '../../run/engines/engines';
import { DEFAULT_LIMITS, planRun } from '../../run/plan';
import { requireRun } from '../../run/runner';
import { showChanges } from '../documents';
import { showSuccess } from '../notify';
import type { Command } from '../services';
import { agentVariables, claudeSettings } from '../settings';
import { chooseFolder, chooseProject } from './choose';
import { requireKey } from './claude';
import { askText, confirmModal, pick, pickMany } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';

const CLEANUP_EVERY = 5;

export const startRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder);
  const project = await folder.open();
  const title = t('Start Run');
  const { engine } = await pick(
    [
      ...HEADLESS.map(({ name, id }) => ({ label: name, engine: id })),
      { label: t('Anthropic API'), description: t('with your key, and no agent installed'), engine: 'api' },
    ],
    { title, placeHolder: t('Which agent?') },
  );
  const key = engine === 'api' ? await requireKey(services) : undefined;
  const goal = folder.status?.features?.items.length
    ? undefined
    : await askText({
        title,
        prompt: t('The goal: what should be built?'),
        value: folder.status?.progress?.goal[0]?.text,
      });
  const patterns =
    engineOf(engine).sandbox === undefined
      ? await askText({
          title,
          prompt: t('The commands that the agent may run, separated by commas'),
          placeHolder: 'npm *, node *',
          optional: true,
        })
      : '';
  const limits = await askLimits(title, DEFAULT_LIMITS, engineOf(engine).reportsCost);
  const [review, cleanup] = [
    { label: t('Review each feature in a fresh session') },
    { label: t('Clean up after every {0} features', CLEANUP_EVERY) },
  ];
  const extras = await pickMany([review, cleanup], { title, placeHolder: t('Optional extra sessions') });

  const allow = patterns
    .split(/[,，]/)
    .map((pattern) => pattern.trim())
    .filter(Boolean);
  const { model, baseUrl, threads } = claudeSettings();
  const proposal = await planRun(project, {
    engine,
    ...(key !== undefined && { model: model?.trim() || undefined, api: { hasKey: true, baseUrl, threads } }),
    goal,
    allow,
    limits,
    review: extras.includes(review),
    cleanupEvery: extras.includes(cleanup) ? CLEANUP_EVERY : undefined,
  });
  await confirmModal(t('Start the run?'), proposal.terms, t('Start'));
  await services.cli;
  await createRun(project, proposal);
  await inView('progress', launchRunner(project, {}, runnerVariables(proposal.plan, key)));
};

/** A stopped run may have reached a limit, so the limits are asked for again. */
export const resumeRun: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const { state, plan } = await requireRun(project);
  const limits =
    state === 'stopped' ? await askLimits(t('Resume Run'), plan.limits, engineOf(plan.engine).reportsCost) : {};
  const key = plan.api && (await requireKey(services));
  await services.cli;
  await inView('progress', launchRunner(project, limits, runnerVariables(plan, key)));
};

/** Asks for all limits on one line, because most people keep the defaults. */
async function askLimits(
  title: string,
  { sessions, timeMs, costUsd }: Limits,
  hasCost: boolean,
): Promise<Partial<Limits>> {
  const FORM = /^([1-9]\d*)\s*sessions?\s*,\s*(\d+(?:\.\d+)?)\s*(s|min|h)\s*(?:,\s*\$(\d+(?:\.\d+)?))?$/;
  const prompt = hasCost
    ? t('Limits, as in “100 sessions, 8 h, $50”. The cost may be left out.')
    : t('Limits, as in “100 sessions, 8 h”.');
  const value = `${sessions} sessions, ${english(describeDuration(timeMs))}${costUsd === null ? '' : `, $${costUsd}`}`;
  const validateInput = (text: string): string | undefined => (FORM.test(text.trim()) ? undefined : prompt);
  const [, count, time = '', unit = '', cost] = FORM.exec(await askText({ title, prompt, value, validateInput })) ?? [];
  return {
    sessions: Number(count),
    timeMs: parseDuration(time + unit.charAt(0)),
    costUsd: cost === undefined || !hasCost ? null : Number(cost),
  };
}

/** The API engine's key and base URL, or the agents' folders from the user's settings. */
function runnerVariables({ api }: PlanRecord, key: string | undefined): NodeJS.ProcessEnv {
  return api ? { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: api.baseUrl } : agentVariables(AGENTS);
}

export function haltRunBy(request: 'pause' | 'stop'): Command {
  return async (services, target) => inView('progress', haltRun(await chooseProject(services, target), request));
}

export const directRun: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  await requireRun(project);
  await tellRun(
    project,
    await askText({ title: t('Tell Run'), prompt: t('The agent gets this instruction from its next turn onward.') }),
  );
  showSuccess(t('The instruction was sent to the run.'));
};

export const showRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const text = async (): Promise<string> => {
    const project = await folder.open();
    const run = await requireRun(project);
    return summaryLines(run, await summarizeRun(project, run))
      .map(localize)
      .join('\n');
  };
  await requireRun(await folder.open());
  await services.documents.show('Run.md', text);
};

export const showRunLog: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const document = await vscode.workspace.openTextDocument(runLog(project, (await requireRun(project)).id));
  const end = document.lineAt(document.lineCount - 1).range;
  await vscode.window.showTextDocument(document, { selection: end, preview: true });
};

export const reviewRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  await showChanges(folder, t('The run’s changes'), await changesOfRun(project, await requireRun(project)));
};

export const mergeRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder);
  const project = await folder.open();
  const { plan, features } = await requireRun(project);
  await confirmModal(
    t('Merge {0} into {1}?', plan.branch, folder.status?.git?.branch ?? 'HEAD'),
    [t('{0} of {1} features are verified.', features.verified, features.total)],
    t('Merge'),
  );
  await inView('progress', merge(project));
  showSuccess(t('The run is merged.'));
};
