// Validates the files that the initializer session wrote, and pins them in the run's plan.
import { existsSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import path from 'node:path';
import { CONFIG_FILE } from '../base/config-defaults';
import { describeProblem } from '../base/errors';
import { atMost, listSome, msg, multiline, type Text } from '../base/message';
import { resolveInside } from '../base/paths';
import { cannotFail } from '../evidence/cannot-fail';
import { acceptFailures } from '../evidence/check';
import { canAccept, isHealthy } from '../evidence/check-result';
import { runTests } from '../evidence/run-tests';
import { openProject, type Project } from '../git/project';
import { readJournal } from '../journal/journal';
import { wordingOfFeature, type Feature } from '../notes/features/feature';
import { readStateFiles } from '../notes/state-files';
import type { Run } from './active-run';
import { checkFault, setUp } from './health';
import { DEFAULT_PROMPTS, projectPrompts } from './prompt';

const TRIAL_MS = 30_000;

/** What is wrong with the set-up, or undefined if it is valid. */
export async function setUpFault(run: Run): Promise<Text | undefined> {
  const written = await openProject(run.plan.root);
  const check = run.home.config.check ?? written.config.check;
  const reasons = await setUpProblems(written, check);
  if (reasons.length > 0) return multiline([msg`The set-up is not valid:`, ...atMost(reasons, 30, '- ')]);

  await chmod(await resolveInside(written.boundary, written.root, 'init.sh'), 0o755);
  const { checkReport } = run.home.config.check === undefined ? written.config : run.home.config;
  await run.pin({ config: { ...run.plan.config, check, checkReport, files: written.config.files } });
  const fault = (await setUp(run)) ?? (await passingAlready(run));
  if (fault) return fault;
  const red = await checkFault(run);
  // Tests for features that are not built yet fail now. Accept them, so that they do not count as new failures.
  const last = (await readJournal(run.project)).latest('check')?.data;
  return red && last && canAccept(last) && isHealthy(await acceptFailures(run.project, last)) ? undefined : red;
}

/** A command that passes before its feature is built would verify nothing. */
async function passingAlready(run: Run): Promise<Text | undefined> {
  const vacuous: string[] = [];
  for (const { id, verify } of (await readStateFiles(run.project)).features?.items ?? []) {
    const { outcome, exitCode, noTestRan } = await runTests(verify ?? '', {
      ...run.shellControls,
      cwd: run.plan.root,
      timeoutMs: TRIAL_MS,
    });
    run.requireNotHalted();
    if (exitCode === 0 && outcome !== 'failed' && !noTestRan) vacuous.push(id);
  }
  return vacuous.length > 0
    ? msg`Every command must fail until its feature is built, but those of ${listSome(vacuous, 20)} pass already. Fix them, or leave out what works already.`
    : undefined;
}

/** After this, neither an agent nor an update of Baton can change the prompts, or which file is the feature list. */
export async function pinSetUp(run: Run): Promise<void> {
  const { plan, project } = run;
  const features = (await readStateFiles(project)).sources.features.file;
  await run.pin({
    prompts: { ...DEFAULT_PROMPTS, ...(await projectPrompts(project)), ...plan.prompts },
    config: { ...plan.config, files: { ...plan.config.files, features } },
  });
}

async function setUpProblems(project: Project, check: string | undefined): Promise<Text[]> {
  const { features, ownNotes, problems } = await readStateFiles(project);
  const items = features?.items ?? [];
  const duplicates = (name: (feature: Feature) => string): Feature[] =>
    items.filter((item, index) => items.findIndex((other) => name(other) === name(item)) < index);
  return [
    ...[...project.problems, ...problems].filter(({ severity }) => severity === 'error').map(describeProblem),
    items.length === 0 && msg`feature_list.json is missing, or lists no feature.`,
    !existsSync(path.join(project.root, 'init.sh')) && msg`init.sh is missing.`,
    check === undefined
      ? msg`${CONFIG_FILE} names no "check".`
      : cannotFail(check) && msg`The check \`${check}\` cannot fail.`,
    !ownNotes.progress?.outline.lines.some((line) => line.trim()) && msg`PROGRESS.md is missing or empty.`,
    ...items.flatMap(({ id, passes, steps, verify }) => [
      passes && msg`Feature ${id} is marked as passing. All must start as failing.`,
      steps.length === 0 && msg`Feature ${id} has no steps.`,
      verify === null
        ? msg`Feature ${id} has no "verify" command.`
        : cannotFail(verify) && msg`Feature ${id} has a "verify" command that cannot fail.`,
    ]),
    ...duplicates(({ id }) => id).map(({ id }) => msg`The id ${id} is used twice.`),
    ...duplicates(wordingOfFeature).map(({ id }) => msg`Feature ${id} repeats another.`),
  ].filter((reason) => reason !== false);
}
