// A run in words.
import { existsSync } from 'node:fs';
import { describeDuration } from '../base/duration';
import { collectProblem } from '../base/errors';
import { atMost, listSome, plural } from '../base/text';
import { isVerified, judgeFeatures, type JudgedFeature } from '../evidence/receipts';
import { openProject, type Project } from '../git/project';
import { listPaths } from '../git/run';
import { readJournal } from '../journal/journal';
import { readStateFiles } from '../notes/state-files';
import { listDeliverables, type Deliverable } from '../work/deliverables';
import { describeCost, type RunView } from '../work/run';
import { readTraffic, trafficLines, type Traffic } from './engines/api/traffic';
import { runLog } from './run';
import { describeLimits } from './terms';

export interface Summary {
  /** Those that pass in the run's list, with a receipt. */
  verified: JudgedFeature[];
  deliverables: Deliverable[];
  /** What the worktree holds and the branch does not, so that a merge will not bring it. */
  leftOut: string[];
  log: string;
  /** Of the API engine. */
  traffic: Traffic | null;
}

export async function summarize(home: Project, { id, plan, isLive }: RunView): Promise<Summary> {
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
  return {
    leftOut,
    verified: judgeFeatures(features?.items ?? [], journal, null, {
      worktree: project.worktree,
      branch: plan.branch,
    }).filter(isVerified),
    deliverables,
    log,
    traffic,
  };
}

export function summaryLines(run: RunView, { verified, deliverables, leftOut, log, traffic }: Summary): string[] {
  const { state, reason, plan, sessions, elapsedMs, costUsd, percent, features, aside, denials, isLive, merged } = run;
  const list = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', `${title}:`, ...atMost(lines, 200, '- ')] : [];
  const spent = [
    plural(sessions, 'session'),
    describeDuration(elapsedMs),
    ...(costUsd === null ? [] : [describeCost(costUsd)]),
  ];
  return [
    `The run is ${state.replaceAll('-', ' ')}. ${reason}`,
    `So far: ${spent.join(', ')}. Limits: ${describeLimits(plan.limits)}.${percent === null ? '' : ` Context: ${percent}%.`}`,
    `Branch: ${plan.branch}${merged ? ', merged' : ''}`,
    `Worktree: ${plan.worktree}`,
    `Log: ${log}`,
    ...list(
      `Verified, ${verified.length} of ${features.total}`,
      verified.map(({ id, title }) => `${id}: ${title}`),
    ),
    ...list(
      'Set aside',
      aside.map(({ id, title, reason: why, matter }) => `${id}: ${title}. ${why} (${matter})`),
    ),
    ...(leftOut.length > 0
      ? [
          '',
          `In the worktree but not in the branch, though the features were verified with them: ${listSome(leftOut, 20)}.`,
        ]
      : []),
    ...list('Requests', traffic ? trafficLines(traffic) : []),
    ...list('Denied to the agent', denials),
    ...list(
      'Deliverables',
      deliverables.map(({ title, path, draft }) => `${title}${draft ? ' (draft)' : ''}: ${path}`),
    ),
    ...(isLive || merged || run.base === null
      ? []
      : [
          '',
          `Review the changes with \`git diff ${plan.origin.slice(0, 12)} ${plan.branch}\`, and merge them with \`baton run merge\`.`,
        ]),
  ];
}
