// What the user must know before a run starts.
import { describeDuration } from '../base/duration';
import { listSome, plural } from '../base/text';
import type { Status } from '../handoff/status';
import type { Limits, PlanRecord } from '../journal/run-records';
import { ENGINES } from './engines/engines';

export function describeLimits({ sessions, timeMs, costUsd }: Limits): string {
  return `${plural(sessions, 'session')}, ${describeDuration(timeMs)}, ${costUsd === null ? 'no limit on cost' : `$${costUsd}`}`;
}

export function termsOf(plan: PlanRecord, { project, git: tree, features }: Status): string[] {
  const { engine, api, model, limits, branch, worktree, config } = plan;
  const uncommitted = tree?.changes.map((change) => change.path) ?? [];
  return [
    `${ENGINES[engine].name} will work unattended on ${project.root}, on the branch ${branch} and in ${worktree}. Your checkout is not touched.`,
    permissionsOf(plan),
    api && `What it reads goes to ${model ?? ''} at ${api.baseUrl}, billed to your API key.`,
    api?.threads && 'Message threads are on. They are not eligible for zero data retention.',
    'Baton will run init.sh, the check and the tests that the agent writes, with your rights and outside any sandbox. They get no API key in their environment.',
    `Limits: ${describeLimits(limits)}.`,
    config.copyIgnored.length > 0 && `Copied in: ${config.copyIgnored.join(', ')}.`,
    uncommitted.length > 0 && `It starts from the last commit, without your changes to ${listSome(uncommitted, 3)}.`,
    Boolean(features?.items.length) &&
      config.check === undefined &&
      'No check is set, so a broken feature is noticed only at the end.',
  ].filter((line) => typeof line === 'string');
}

function permissionsOf({ engine, allow }: PlanRecord): string {
  if (engine === 'codex') return 'It runs in its workspace-write sandbox.';
  const commands = allow.length > 0 && `, and run ${allow.map((pattern) => `\`${pattern}\``).join(', ')}`;
  return engine === 'api'
    ? `It may edit files there${commands || ''}. For any other command it waits for your approval.`
    : `It may edit files there${commands || ', but no command is allowed beyond what your own settings allow'}.`;
}
