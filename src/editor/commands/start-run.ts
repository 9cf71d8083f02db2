// Starting a run, and starting it again.
import { t } from '@vscode/l10n';
import { describeDuration, parseDuration } from '../../base/duration';
import { AGENTS } from '../../context/agents';
import type { Limits, PlanRecord } from '../../journal/run-records';
import { createRun, launchRunner } from '../../run/control';
import { ENGINES } from '../../run/engines/engines';
import { DEFAULT_LIMITS, planRun } from '../../run/plan';
import { requireRun } from '../../run/runner';
import { fromCore } from '../language/core-words';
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
      { label: ENGINES.claude.name, engine: 'claude' as const },
      { label: ENGINES.codex.name, engine: 'codex' as const },
      { label: t('Anthropic API'), description: t('with your key, and no agent installed'), engine: 'api' as const },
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
    engine !== 'codex'
      ? await askText({
          title,
          prompt: t('The commands that the agent may run, with commas between them'),
          placeHolder: 'npm *, node *',
          optional: true,
        })
      : '';
  const limits = await askLimits(title, DEFAULT_LIMITS, ENGINES[engine].reportsCost);
  const [review, cleanup] = [
    { label: t('Review each feature in a fresh session') },
    { label: t('Clean up after every {0} features', CLEANUP_EVERY) },
  ];
  const extras = await pickMany([review, cleanup], { title, placeHolder: t('More sessions, if you want them') });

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
  await confirmModal(t('Start the run?'), proposal.terms.map(fromCore), t('Start'));
  await services.cli;
  await createRun(project, proposal);
  await inView('progress', launchRunner(project, {}, runnerVariables(proposal.plan, key)));
};

/** One that has stopped may have reached a limit, so those are asked for again. */
export const resumeRun: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const { state, plan } = await requireRun(project);
  const limits =
    state === 'stopped' ? await askLimits(t('Resume Run'), plan.limits, ENGINES[plan.engine].reportsCost) : {};
  const key = plan.api && (await requireKey(services));
  await services.cli;
  await inView('progress', launchRunner(project, limits, runnerVariables(plan, key)));
};

/** As one line, since most people take them as they are. */
async function askLimits(
  title: string,
  { sessions, timeMs, costUsd }: Limits,
  hasCost: boolean,
): Promise<Partial<Limits>> {
  const FORM = /^([1-9]\d*)\s*sessions?\s*,\s*(\d+(?:\.\d+)?)\s*(s|min|h)\s*(?:,\s*\$(\d+(?:\.\d+)?))?$/;
  const prompt = hasCost
    ? t('Limits, as in “100 sessions, 8 h, $50”. The cost may be left out.')
    : t('Limits, as in “100 sessions, 8 h”.');
  const value = `${sessions} sessions, ${describeDuration(timeMs)}${costUsd === null ? '' : `, $${costUsd}`}`;
  const [, count, time = '', unit = '', cost] =
    FORM.exec(
      await askText({ title, prompt, value, validateInput: (text) => (FORM.test(text.trim()) ? undefined : prompt) }),
    ) ?? [];
  return {
    sessions: Number(count),
    timeMs: parseDuration(time + unit.charAt(0)),
    costUsd: cost === undefined || !hasCost ? null : Number(cost),
  };
}

/** The API engine's key and address, or the agents' folders where a setting names them. */
function runnerVariables({ api }: PlanRecord, key: string | undefined): NodeJS.ProcessEnv {
  return api ? { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: api.baseUrl } : agentVariables(Object.values(AGENTS));
}
