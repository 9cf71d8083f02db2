import { Option } from '@commander-js/extra-typings';
import { requirePerson } from '../../agent/agents-shell';
import { BatonError } from '../../base/errors';
import { atMost, clip, oneLine, plural } from '../../base/text';
import { SHALLOW } from '../../evidence/guard/baseline';
import { baselineSince, readGuard, type Guard } from '../../evidence/guard/guard';
import { auditHistory, describeAudit } from '../../evidence/guard/history';
import { repairList, unreadable } from '../../evidence/guard/repair';
import { describeProposal, proposeRetirement, withdrawRetirement } from '../../evidence/guard/retire';
import { isShallow, shortId } from '../../git/history';
import { requireRepository, requireValidConfig } from '../../git/project';
import { shortSnapshotId } from '../../git/snapshot';
import { acceptList } from '../../handoff/accept';
import { defaultName } from '../../notes/candidates';
import { readStateFiles } from '../../notes/state-files';
import { jsonOption, type Cli } from '../cli';

const SHOWN = 50;

export function addGuard(cli: Cli): void {
  cli.program
    .command('guard')
    .description(
      'report features that were deleted, reworded, reordered or set aside, and changed verify commands; exit 1 if any',
    )
    .option('--since <ref>', 'compare with where this branch left that ref, for CI')
    .addOption(new Option('--history', 'audit every commit to the list').conflicts(['since', 'repair', 'accept']))
    .addOption(new Option('--repair', 'restore the entries, keeping all other changes').conflicts('accept'))
    .option('--accept', 'commit the list, recording that its changes and the proposed retirements are meant')
    .option('-m, --message <subject>', 'the subject of the commit that --accept makes')
    .addOption(jsonOption())
    .action(async (options) => {
      if (options.message !== undefined && !options.accept) {
        throw new BatonError('usage', '-m is for --accept. Add that, or leave it out.');
      }
      const project = await cli.project();
      const shallow = isShallow(requireRepository(project));
      requireValidConfig(project);
      const state = await readStateFiles(project);
      const { file = defaultName('features'), owner } = state.sources.features;
      if (options.history && !owner) {
        const audit = await auditHistory(project, file);
        cli.report(options, { file, ...audit }, describeAudit(file, audit));
        if (audit.violations.length > 0) cli.exitCode = 1;
        return;
      }
      const since = options.since === undefined ? undefined : await baselineSince(project, options.since);
      if (options.accept) requirePerson('accept a change to the feature list');
      const guard: (Guard & { id?: string | null; snapshot?: string }) | undefined = await (options.accept
        ? acceptList(project, { since, subject: options.message })
        : options.repair
          ? repairList(project, since)
          : readGuard(project, state, since));
      if (guard?.damage) throw unreadable(guard);

      const found = guard?.violations ?? [];
      const settledAs = options.accept ? 'accepted' : options.repair ? 'repaired' : undefined;
      const data = {
        file: guard?.file ?? null,
        baseline: guard?.baseline?.commit ?? null,
        shallow,
        violations: found,
        retirements: guard?.retirements ?? [],
      };
      const settled = settledAs && { violations: [], [settledAs]: found, id: guard?.id ?? guard?.snapshot ?? null };
      const absent = owner
        ? `${file} belongs to ${owner}, which edits it, so it is not guarded.`
        : 'This project has no feature list.';
      cli.report(
        options,
        { ...data, ...settled },
        guard ? [...violationLines(guard), closingLine(guard), shallow && !since && SHALLOW] : [absent],
      );
      if (found.length > 0 && !settled) cli.exitCode = 1;
    });
}

function violationLines({ file, violations, retirements }: Guard): string[] {
  const proposed = retirements.map(({ line, feature, title, status, why }) => ({
    line,
    message: `Feature ${feature}, “${clip(title, 120)}”, is proposed as ${status}: ${clip(why, 240)}`,
  }));
  return atMost(
    [...proposed, ...violations].map(({ line, message }) => `${file}:${line}: ${message}`),
    SHOWN,
  );
}

function closingLine({
  file,
  baseline,
  isRecorded,
  violations,
  retirements,
  id,
  snapshot,
}: Guard & { id?: string | null; snapshot?: string }): string {
  if (id) {
    return isRecorded ? 'Accepted as meant, in Baton’s own record.' : `Accepted as meant, in commit ${shortId(id)}.`;
  }
  if (snapshot) return `Repaired. The list as it was is in snapshot ${shortSnapshotId(snapshot)}.`;
  const commit = baseline?.commit && shortId(baseline.commit);
  if (violations.length > 0) {
    return `${plural(violations.length, 'violation')} since ${commit ?? 'Baton was set up'}. \`baton guard --repair\` restores the entries. If the change was meant, the user accepts it with \`baton guard --accept\`.`;
  }
  if (retirements.length > 0) {
    return 'The user accepts with `baton guard --accept`, or declines with `baton retire ID --withdraw`.';
  }
  return commit
    ? `${file} has all its entries of ${commit}, unchanged.`
    : `No commit holds ${file} yet, so there is nothing to compare it with.`;
}

export function addRetire(cli: Cli): void {
  cli.program
    .command('retire')
    .description('propose to set a feature aside; the list changes when a person accepts')
    .argument('<id>', 'the feature')
    .option('--why <text>', 'the reason')
    .option('--blocked', 'it is still wanted, but cannot be built for now')
    .addOption(new Option('--withdraw', 'take the proposal back, or decline it').conflicts(['why', 'blocked']))
    .addOption(jsonOption())
    .action(async (id, options) => {
      if (!options.withdraw && options.why === undefined) {
        throw new BatonError('usage', 'Say why the feature should be retired, with --why.');
      }
      const project = await cli.project();
      if (options.why !== undefined) {
        const proposal = await proposeRetirement(project, id, options.why, options.blocked ? 'blocked' : 'superseded');
        cli.report(options, proposal, [describeProposal(proposal)]);
      } else if (await withdrawRetirement(project, id)) {
        cli.report(options, { feature: id, withdrawn: true }, [`Feature ${oneLine(id)} stays.`]);
      } else throw new BatonError('usage', `Nobody has proposed to retire feature ${oneLine(id)}.`);
    });
}
