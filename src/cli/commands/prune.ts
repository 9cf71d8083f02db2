import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { requirePerson } from '../../agent/agents-shell';
import { ERASE_WARNING, eraseData } from '../../agent/erase';
import { DAY_MS, parseDuration } from '../../base/duration';
import { BatonError } from '../../base/errors';
import { msg, plural, sentences, type Text } from '../../base/message';
import { localMinute, oneLine } from '../../base/text';
import type { Project } from '../../git/project';
import { shortSnapshotId } from '../../git/snapshot';
import { keptSnapshots, pruneKept, pruneOldData, type KeptSnapshot } from '../../work/prune';
import { jsonOption, type Cli } from '../cli';

export function addPrune(cli: Cli): void {
  cli.program
    .command('prune')
    .description(t('remove old logs and snapshots; action keys and questions stay'))
    .option('--older-than <time>', t('the age to remove, such as 7d (default: retentionDays)'))
    .addOption(
      new Option('--all', t('delete all of Baton’s private data here; for a person only')).conflicts('olderThan'),
    )
    .addOption(
      new Option(
        '--kept [ids...]',
        t('remove snapshots that are named or contain an only copy; for a person only'),
      ).conflicts('all'),
    )
    .option('-y, --yes', t('do not ask first'))
    .addOption(jsonOption())
    .action(async (options) => {
      const age = options.olderThan === undefined ? undefined : parseDuration(options.olderThan);
      if (options.all) {
        requirePerson(msg`Only a person can delete Baton’s data, since that forgets which actions have run.`);
      }
      if (options.kept) requirePerson(msg`Only a person can remove a snapshot that is named or contains an only copy.`);
      const project = await cli.project();
      if (options.kept) {
        const chosen = await chooseKept(project, options.kept === true ? [] : options.kept, age);
        cli.announce(options, chosen.map(lineOf));
        if (chosen.length > 0) {
          await cli.requireConsent(options, msg`Remove these permanently?`, msg`Nothing was removed.`);
        }
        await pruneKept(project, chosen);
        cli.report(options, { logs: 0, snapshots: chosen.length, removed: chosen.map(jsonOf) }, [
          msg`Removed ${plural(chosen.length, 'snapshot')}.`,
        ]);
        return;
      }
      const kept = await keptSnapshots(project, options.all ? 0 : (age ?? project.config.retentionDays * DAY_MS));
      if (options.all) cli.announce(options, kept.map(lineOf));
      if (options.all) {
        await cli.requireConsent(options, msg`${ERASE_WARNING}\nDelete it all?`, msg`Nothing was deleted.`);
      }
      const removed = options.all ? await eraseData(project) : await pruneOldData(project, age);
      const stay = options.all ? [] : kept;
      const listed = kept.length > 0 && { [options.all ? 'removed' : 'kept']: kept.map(jsonOf) };
      const [logs, snapshots] = [plural(removed.logs, 'log'), plural(removed.snapshots, 'snapshot')];
      cli.report(options, { ...removed, ...listed }, [
        options.all
          ? msg`Removed ${logs} and ${snapshots}, the journal and all that was allowed here.`
          : msg`Removed ${logs} and ${snapshots}.`,
        stay.length > 0 && msg`These stay until \`baton prune --kept ID\` removes them:`,
        ...stay.map(lineOf),
      ]);
    });
}

/** The kept snapshots that `ids` name, or without ids, those older than `age`. */
async function chooseKept(project: Project, ids: readonly string[], age: number | undefined): Promise<KeptSnapshot[]> {
  if (ids.length === 0) return keptSnapshots(project, age ?? project.config.retentionDays * DAY_MS);
  const all = await keptSnapshots(project);
  const chosen = ids.map((start) => {
    const [match, other] = all.filter(({ id }) => start !== '' && id.startsWith(start));
    if (match && !other) return match;
    const cause = match
      ? msg`Several kept snapshots have an id that starts with “${oneLine(start)}”, so nothing was removed.`
      : msg`No kept snapshot has an id that starts with “${oneLine(start)}”, so nothing was removed.`;
    throw new BatonError('usage', sentences(cause, msg`Run \`baton snapshots\` to list them.`));
  });
  return [...new Set(chosen)];
}

function lineOf({ id, time, label, kept }: KeptSnapshot): Text {
  const why = kept === 'named' ? msg`named by a person` : msg`may contain the only copy of what a restore removed`;
  return msg`${shortSnapshotId(id)}  ${localMinute(new Date(time))}  ${label}  (${why})`;
}

function jsonOf({ id, time, label, kept }: KeptSnapshot): object {
  return { id, time, label, kept };
}
