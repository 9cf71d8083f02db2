// Validates what the initializer has made, and pins it.
import { existsSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import path from 'node:path';
import { CONFIG_FILE } from '../base/config';
import { describeProblem } from '../base/errors';
import { resolveInside } from '../base/paths';
import { atMost, listSome } from '../base/text';
import { cannotFail } from '../evidence/cannot-fail';
import { acceptFailures } from '../evidence/check';
import { canAccept, isHealthy } from '../evidence/check-summary';
import { runTests } from '../evidence/run-tests';
import { openProject, type Project } from '../git/project';
import { readJournal } from '../journal/journal';
import { wordingOfFeature, type Feature } from '../notes/features/feature';
import { readStateFiles } from '../notes/state-files';
import { checkFault, setUp } from './health';
import { DEFAULT_PROMPTS, ownPrompts } from './prompt';
import type { Run } from './run';

const TRIAL_MS = 30_000;

/** Why the set-up falls short. Undefined if it does not. */
export async function setUpFault(run: Run): Promise<string | undefined> {
  const written = await openProject(run.plan.root);
  const check = run.home.config.check ?? written.config.check;
  const reasons = await shortcomings(written, check);
  if (reasons.length > 0) return ['The set-up falls short:', ...atMost(reasons, 30, '- ')].join('\n');

  await chmod(await resolveInside(written.boundary, written.root, 'init.sh'), 0o755);
  const { checkReport } = run.home.config.check === undefined ? written.config : run.home.config;
  await run.pin({ config: { ...run.plan.config, check, checkReport, files: written.config.files } });
  const fault = (await setUp(run)) ?? (await passingAlready(run));
  if (fault) return fault;
  const red = await checkFault(run);
  // Tests that were written ahead of their features fail for now, and are no new failures later.
  const last = (await readJournal(run.project)).latest('check')?.data;
  return red && last && canAccept(last) && isHealthy(await acceptFailures(run.project, last)) ? undefined : red;
}

/** A command that passes before its feature is built would verify nothing. */
async function passingAlready(run: Run): Promise<string | undefined> {
  const vacuous: string[] = [];
  for (const { id, verify } of (await readStateFiles(run.project)).features?.items ?? []) {
    const { outcome, exitCode, noTestRan } = await runTests(verify ?? '', {
      ...run.watching,
      cwd: run.plan.root,
      timeoutMs: TRIAL_MS,
    });
    run.requireNotHalted();
    if (exitCode === 0 && outcome !== 'failed' && !noTestRan) vacuous.push(id);
  }
  return vacuous.length > 0
    ? `Every command must fail until its feature is built, but those of ${listSome(vacuous, 20)} pass already. Mend them, or leave out what works already.`
    : undefined;
}

/** From here on neither an agent nor an update of Baton changes the roles, or which file is the list. */
export async function pinSetUp(run: Run): Promise<void> {
  const { plan, project } = run;
  const features = (await readStateFiles(project)).sources.features.file;
  await run.pin({
    prompts: { ...DEFAULT_PROMPTS, ...(await ownPrompts(project)), ...plan.prompts },
    config: { ...plan.config, files: { ...plan.config.files, features } },
  });
}

async function shortcomings(project: Project, check: string | undefined): Promise<string[]> {
  const { features, ownNotes, problems } = await readStateFiles(project);
  const items = features?.items ?? [];
  const twins = (name: (feature: Feature) => string): Feature[] =>
    items.filter((item, index) => items.findIndex((other) => name(other) === name(item)) < index);
  return [
    ...[...project.problems, ...problems].filter(({ severity }) => severity === 'error').map(describeProblem),
    items.length === 0 && 'feature_list.json is missing, or lists no feature.',
    !existsSync(path.join(project.root, 'init.sh')) && 'init.sh is missing.',
    check === undefined
      ? `${CONFIG_FILE} names no "check".`
      : cannotFail(check) && `The check \`${check}\` cannot fail.`,
    !ownNotes.progress?.outline.lines.some((line) => line.trim()) && 'The notes, PROGRESS.md, are missing or empty.',
    ...items.flatMap(({ id, passes, steps, verify }) => [
      passes && `Feature ${id} is marked as passing. All must start as failing.`,
      steps.length === 0 && `Feature ${id} has no steps.`,
      verify === null
        ? `Feature ${id} has no "verify" command.`
        : cannotFail(verify) && `Feature ${id} has a "verify" command that cannot fail.`,
    ]),
    ...twins(({ id }) => id).map(({ id }) => `The id ${id} is used twice.`),
    ...twins(wordingOfFeature).map(({ id }) => `Feature ${id} repeats another.`),
  ].filter((reason) => typeof reason === 'string');
}
