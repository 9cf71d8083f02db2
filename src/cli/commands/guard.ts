// The commands that protect the feature list: guard and retire.
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { requirePerson } from '../../agent/agents-shell';
import { BatonError, describeProblem } from '../../base/errors';
import { atMost, msg, plural, sentences, type Text } from '../../base/message';
import { clip, oneLine } from '../../base/text';
import { SHALLOW_WARNING } from '../../evidence/guard/baseline';
import { baselineSince, readGuard, type Guard } from '../../evidence/guard/guard';
import { auditHistory, describeAudit } from '../../evidence/guard/history';
import { repairList, unreadableListError } from '../../evidence/guard/repair';
import { describeProposal, proposeRetirement, withdrawRetirement } from '../../evidence/guard/retire';
import { isShallow, shortId } from '../../git/history';
import { requireRepository, requireValidConfig } from '../../git/project';
import { shortSnapshotId } from '../../git/snapshot';
import { acceptList } from '../../handoff/accept';
import { defaultName } from '../../notes/file-names';
import { readStateFiles } from '../../notes/state-files';
import { jsonOption, type Cli } from '../cli';

const SHOWN = 50;

/** `id` is the commit or record that --accept made, and `snapshot` is the one that --repair took. */
type GuardResult = Guard & { id?: string | null; snapshot?: string };

export function addGuard(cli: Cli): void {
  cli.program
    .command('guard')
    .description(t('report deleted, reworded, reordered or retired features and changed commands; exit 1 if any'))
    .option('--since <ref>', t('compare with the merge base of this branch and that ref, for CI'))
    .addOption(new Option('--history', t('audit every commit to the list')).conflicts(['since', 'repair', 'accept']))
    .addOption(new Option('--repair', t('restore the entries, keeping all other changes')).conflicts('accept'))
    .option('--accept', t('commit the list, and accept its changes and the proposed retirements'))
    .option('-m, --message <subject>', t('the subject of the commit that --accept makes'))
    .addOption(jsonOption())
    .action(async (options) => {
      if (options.message !== undefined && !options.accept) {
        throw new BatonError('usage', msg`-m needs --accept.`);
      }
      const project = await cli.project();
      const shallow = isShallow(requireRepository(project));
      requireValidConfig(project);
      const state = await readStateFiles(project);
      const { file = defaultName('features'), owner } = state.sources.features;
      if (options.history && !owner) {
        // Its old versions would not decode either, and the audit would find nothing.
        const undecoded = state.problems.find((problem) => problem.file === file && problem.code === 'encoding');
        if (undecoded) throw new BatonError('usage', describeProblem(undecoded));
        const audit = await auditHistory(project, file);
        cli.report(options, { file, ...audit }, describeAudit(file, audit));
        if (audit.violations.length > 0) cli.exitCode = 1;
        return;
      }
      const since = options.since === undefined ? undefined : await baselineSince(project, options.since);
      if (options.accept) requirePerson(msg`Only a person can accept a change to the feature list.`);
      const guard: GuardResult | undefined = await (options.accept
        ? acceptList(project, { since, subject: options.message })
        : options.repair
          ? repairList(project, since)
          : readGuard(project, state, since));
      if (guard?.damage) throw unreadableListError(guard);

      const found = guard?.violations ?? [];
      const resolution = options.accept ? 'accepted' : options.repair ? 'repaired' : undefined;
      const data = {
        file: guard?.file ?? null,
        baseline: guard?.baseline?.commit ?? null,
        shallow,
        violations: found,
        retirements: guard?.retirements ?? [],
      };
      const resolved = resolution && { violations: [], [resolution]: found, id: guard?.id ?? guard?.snapshot ?? null };
      const absent = owner
        ? msg`${file} belongs to ${owner}, which edits it, so it is not guarded.`
        : msg`This project has no feature list.`;
      const lines = guard
        ? [...violationLines(guard), closingLine(guard), shallow && !since && SHALLOW_WARNING]
        : [absent];
      cli.report(options, { ...data, ...resolved }, lines);
      if (found.length > 0 && !resolved) cli.exitCode = 1;
    });
}

function violationLines({ file, violations, retirements }: Guard): Text[] {
  const proposed = retirements.map(({ line, feature, title, status, why }) => {
    const statusName = { superseded: msg`superseded`, blocked: msg`blocked` }[status];
    const message = msg`Feature ${feature}, “${clip(title, 120)}”, is proposed as ${statusName}: ${clip(why, 240)}`;
    return { line, message };
  });
  const lines = [...proposed, ...violations].map(({ line, message }) => describeProblem({ file, line, message }));
  return atMost(lines, SHOWN);
}

function closingLine({ file, baseline, isRecorded, violations, retirements, id, snapshot }: GuardResult): Text {
  if (id) return isRecorded ? msg`Accepted in Baton’s own record.` : msg`Accepted in commit ${shortId(id)}.`;
  if (snapshot) return msg`Repaired. The previous list is in snapshot ${shortSnapshotId(snapshot)}.`;
  const commit = baseline?.commit && shortId(baseline.commit);
  if (violations.length > 0) {
    const count = plural(violations.length, 'violation');
    return sentences(
      commit ? msg`${count} since ${commit}.` : msg`${count} since Baton was set up.`,
      msg`Run \`baton guard --repair\` to restore the entries. If the change was intended, the user accepts it with \`baton guard --accept\`.`,
    );
  }
  if (retirements.length > 0) {
    return msg`The user accepts with \`baton guard --accept\`, or declines with \`baton retire ID --withdraw\`.`;
  }
  return commit
    ? msg`${file} has all its entries of ${commit}, unchanged.`
    : msg`No commit contains a readable ${file}, so there is nothing to compare it with.`;
}

export function addRetire(cli: Cli): void {
  cli.program
    .command('retire')
    .description(t('propose to retire a feature; the list changes when a person accepts'))
    .argument('<id>', t('the feature'))
    .option('--why <text>', t('the reason'))
    .option('--blocked', t('the feature is still wanted, but cannot be built now'))
    .addOption(new Option('--withdraw', t('withdraw or decline the proposal')).conflicts(['why', 'blocked']))
    .addOption(jsonOption())
    .action(async (id, options) => {
      if (!options.withdraw && options.why === undefined) {
        throw new BatonError('usage', msg`Use --why to say why the feature should be retired.`);
      }
      const project = await cli.project();
      if (options.why !== undefined) {
        const proposal = await proposeRetirement(project, id, options.why, options.blocked ? 'blocked' : 'superseded');
        cli.report(options, proposal, [describeProposal(proposal)]);
      } else if (await withdrawRetirement(project, id)) {
        cli.report(options, { feature: id, withdrawn: true }, [msg`Feature ${oneLine(id)} stays.`]);
      } else throw new BatonError('usage', msg`Nobody has proposed to retire feature ${oneLine(id)}.`);
    });
}
