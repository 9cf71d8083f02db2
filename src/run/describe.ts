// Describes a run to the user: its terms before it starts, and a summary of what it has done.
import { existsSync } from 'node:fs';
import { describeDuration } from '../base/duration';
import { collectProblem } from '../base/errors';
import { atMost, commaList, listSome, msg, plural, sentences, type Text } from '../base/message';
import { isVerified, judgeFeatures, type JudgedFeature } from '../evidence/receipts';
import { listPaths } from '../git/exec';
import { openProject, type Project } from '../git/project';
import { readJournal } from '../journal/journal';
import type { Limits, PlanRecord, RunState } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import type { Status } from '../status/status';
import { listDeliverables, type Deliverable } from '../work/deliverables';
import { describeCost, type RunView } from '../work/latest-run';
import { runLog } from './active-run';
import { readTraffic, trafficLines, type Traffic } from './engines/api/traffic';
import { engineOf } from './engines/engines';

export const RUN_STATES: Record<RunState, Text> = {
  working: msg`working`,
  'waiting-for-result': msg`waiting for result`,
  'waiting-for-user': msg`waiting for user`,
  paused: msg`paused`,
  stopped: msg`stopped`,
  done: msg`done`,
};

function describeLimits({ sessions, timeMs, costUsd }: Limits): Text {
  const cost = costUsd === null ? msg`no limit on cost` : `$${costUsd}`;
  return commaList([plural(sessions, 'session'), describeDuration(timeMs), cost]);
}

export function termsOf(plan: PlanRecord, { project, git: tree, features }: Status): Text[] {
  const { engine, api, model, limits, branch, worktree, config } = plan;
  const uncommitted = tree?.changes.map((change) => change.path) ?? [];
  return [
    msg`${engineOf(engine).name} will work unattended on ${project.root}, on the branch ${branch} and in ${worktree}. Your checkout is not touched.`,
    permissionsOf(plan),
    api && msg`What it reads goes to ${model ?? ''} at ${api.baseUrl}, billed to your API key.`,
    api?.threads && msg`Message threads are on. They are not eligible for zero data retention.`,
    msg`Baton will run init.sh, the check and the tests that the agent writes, with your rights and outside any sandbox. They get no API key in their environment.`,
    msg`Limits: ${describeLimits(limits)}.`,
    config.copyIgnored.length > 0 && msg`Copied in: ${config.copyIgnored.join(', ')}.`,
    uncommitted.length > 0 && msg`It starts from the last commit, without your changes to ${listSome(uncommitted, 3)}.`,
    Boolean(features?.items.length) &&
      config.check === undefined &&
      msg`No check is set, so a broken feature is noticed only at the end.`,
  ].filter((line) => typeof line === 'object');
}

function permissionsOf({ engine, allow }: PlanRecord): Text {
  const { sandbox } = engineOf(engine);
  if (sandbox !== undefined) return msg`It runs in its ${sandbox} sandbox.`;
  const commands = commaList(allow.map((pattern) => `\`${pattern}\``));
  const allowed = commands && msg`It may edit files there, and run ${commands}.`;
  return engine === 'api'
    ? sentences(allowed || msg`It may edit files there.`, msg`For any other command it waits for your approval.`)
    : allowed || msg`It may edit files there, but no command is allowed beyond what your own settings allow.`;
}

export interface RunSummary {
  /** The features that pass in the run's list and have a receipt. */
  verified: JudgedFeature[];
  deliverables: Deliverable[];
  /** Files that are in the worktree but not in the branch, so a merge does not bring them. */
  leftOut: string[];
  log: string;
  /** Only the API engine has this. */
  traffic: Traffic | null;
}

export async function summarizeRun(home: Project, { id, plan, isLive }: RunView): Promise<RunSummary> {
  const log = runLog(home, id);
  const traffic = plan.api ? await readTraffic(home, id) : null;
  if (!existsSync(plan.root)) return { verified: [], deliverables: [], leftOut: [], log, traffic };
  const project = await openProject(plan.root, { trusted: home.trusted });
  const [{ features }, journal] = await Promise.all([
    readStateFiles(project),
    collectProblem([], () => readJournal(project)),
  ]);
  const deliverables = (await listDeliverables(home, journal)).filter(({ path }) => path.startsWith(plan.root));
  const others =
    project.repo && !isLive
      ? await listPaths(['ls-files', '-z', '--others', '--directory', '--no-empty-directory'], { cwd: plan.root })
      : [];
  const leftOut = others.filter((name) => !plan.config.copyIgnored.includes(name.replace(/\/$/, '')));
  const checkout = { worktree: project.worktree, branch: plan.branch };
  const verified = judgeFeatures(features?.items ?? [], journal, null, checkout).filter(isVerified);
  return { verified, deliverables, leftOut, log, traffic };
}

export function summaryLines(run: RunView, { verified, deliverables, leftOut, log, traffic }: RunSummary): Text[] {
  const { state, reason, plan, sessions, elapsedMs, costUsd, percent, features, aside, denials, isLive, merged } = run;
  const list = <T>(title: Text, items: T[], line: (item: T) => Text): Text[] =>
    items.length > 0 ? ['', title, ...atMost(items.map(line), 200, '- ')] : [];
  const spent = [plural(sessions, 'session'), describeDuration(elapsedMs), costUsd !== null && describeCost(costUsd)];
  const missing = msg`In the worktree but not in the branch, though the features were verified with them: ${listSome(leftOut, 20)}.`;
  const nextStep = msg`Review the changes with \`git diff ${plan.origin.slice(0, 12)} ${plan.branch}\`, and merge them with \`baton run merge\`.`;
  return [
    msg`The run is ${RUN_STATES[state]}. ${reason}`,
    sentences(
      msg`So far: ${commaList(spent)}. Limits: ${describeLimits(plan.limits)}.`,
      percent !== null && msg`Context: ${percent}%.`,
    ),
    merged ? msg`Branch: ${plan.branch}, merged` : msg`Branch: ${plan.branch}`,
    msg`Worktree: ${plan.worktree}`,
    msg`Log: ${log}`,
    ...list(msg`Verified, ${verified.length} of ${features.total}:`, verified, ({ id, title }) => `${id}: ${title}`),
    ...list(msg`Set aside:`, aside, (item) => msg`${item.id}: ${item.title}. ${item.reason} (${item.matter})`),
    ...(leftOut.length > 0 ? ['', missing] : []),
    ...list(msg`Requests:`, traffic ? trafficLines(traffic) : [], (line) => line),
    ...list(msg`Denied to the agent:`, denials, (denial) => denial),
    ...list(msg`Deliverables:`, deliverables, ({ title, path, draft }) =>
      draft ? msg`${title} (draft): ${path}` : `${title}: ${path}`,
    ),
    ...(isLive || merged || run.base === null ? [] : ['', nextStep]),
  ];
}
