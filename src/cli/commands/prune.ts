import { Option } from '@commander-js/extra-typings';
import { requirePerson } from '../../agent/agents-shell';
import { eraseData, ERASES } from '../../agent/erase';
import { DAY_MS, parseDuration } from '../../base/duration';
import { BatonError } from '../../base/errors';
import { localMinute, oneLine, plural } from '../../base/text';
import type { Project } from '../../git/project';
import { shortSnapshotId } from '../../git/snapshot';
import { keptSnapshots, prune, pruneKept, type KeptSnapshot } from '../../work/prune';
import { jsonOption, type Cli } from '../cli';

export function addPrune(cli: Cli): void {
  cli.program
    .command('prune')
    .description('remove old logs and snapshots; action keys and questions stay')
    .option('--older-than <time>', 'such as 7d (default: retentionDays)')
    .addOption(new Option('--all', 'delete all of Baton’s private data here; for a person only').conflicts('olderThan'))
    .addOption(
      new Option(
        '--kept [ids...]',
        'list and remove snapshots that are named or hold an only copy; for a person only',
      ).conflicts('all'),
    )
    .option('-y, --yes', 'do not ask first')
    .addOption(jsonOption())
    .action(async (options) => {
      const age = options.olderThan === undefined ? undefined : parseDuration(options.olderThan);
      if (options.all) requirePerson('delete Baton’s data, since that forgets which actions have run');
      if (options.kept) requirePerson('remove a snapshot that is named or holds an only copy');
      const project = await cli.project();
      if (options.kept) {
        const chosen = await chooseKept(project, options.kept === true ? [] : options.kept, age);
        cli.announce(options, chosen.map(lineOf));
        if (chosen.length > 0) await cli.requireConsent(options, 'Remove these for good?', 'Nothing was removed.');
        await pruneKept(project, chosen);
        cli.report(options, { logs: 0, snapshots: chosen.length, removed: chosen.map(jsonOf) }, [
          `Removed ${plural(chosen.length, 'snapshot')}.`,
        ]);
        return;
      }
      const kept = await keptSnapshots(project, options.all ? 0 : (age ?? project.config.retentionDays * DAY_MS));
      if (options.all) cli.announce(options, kept.map(lineOf));
      if (options.all) await cli.requireConsent(options, `${ERASES}\nDelete it all?`, 'Nothing was deleted.');
      const removed = options.all ? await eraseData(project) : await prune(project, age);
      const stay = options.all ? [] : kept;
      cli.report(
        options,
        { ...removed, ...(kept.length > 0 && { [options.all ? 'removed' : 'kept']: kept.map(jsonOf) }) },
        [
          `Removed ${plural(removed.logs, 'log')} and ${plural(removed.snapshots, 'snapshot')}${options.all ? ', the journal and all that was allowed here' : ''}.`,
          stay.length > 0 && 'These stay until `baton prune --kept ID` removes them:',
          ...stay.map(lineOf),
        ],
      );
    });
}

/** Without ids, those of that age. */
async function chooseKept(project: Project, ids: readonly string[], age: number | undefined): Promise<KeptSnapshot[]> {
  if (ids.length === 0) return keptSnapshots(project, age ?? project.config.retentionDays * DAY_MS);
  const all = await keptSnapshots(project);
  const chosen = ids.map((start) => {
    const [match, other] = all.filter(({ id }) => start !== '' && id.startsWith(start));
    if (match && !other) return match;
    throw new BatonError(
      'usage',
      `${match ? 'Several kept snapshots have' : 'No kept snapshot has'} an id that starts with “${oneLine(start)}”, so nothing was removed. \`baton snapshots\` lists them.`,
    );
  });
  return [...new Set(chosen)];
}

function lineOf({ id, time, label, kept }: KeptSnapshot): string {
  const why = kept === 'named' ? 'named by a person' : 'may hold the only copy of what a restore removed';
  return `${shortSnapshotId(id)}  ${localMinute(new Date(time))}  ${label}  (${why})`;
}

function jsonOf({ id, time, label, kept }: KeptSnapshot): object {
  return { id, time, label, kept };
}
