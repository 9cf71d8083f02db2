import { Option } from '@commander-js/extra-typings';
import { eraseData, ERASES } from '../../agent/erase';
import { parseDuration } from '../../base/duration';
import { plural } from '../../base/text';
import { prune } from '../../work/prune';
import { requireConsent } from '../consent';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';
import { requirePerson } from '../person';

export function addPrune(program: Program): void {
  program
    .command('prune')
    .description('remove old logs and snapshots; action keys and questions stay')
    .option('--older-than <time>', 'such as 7d (default: retentionDays)')
    .addOption(new Option('--all', 'delete all of Baton’s private data here; for a person only').conflicts('olderThan'))
    .option('-y, --yes', 'do not ask first')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const age = options.olderThan === undefined ? undefined : parseDuration(options.olderThan);
      if (options.all) requirePerson('delete Baton’s data, since that forgets which actions have run');
      const project = await locateProject(program);
      if (options.all) await requireConsent(options, `${ERASES}\nDelete it all?`, 'Nothing was deleted.');
      const removed = options.all ? await eraseData(project) : await prune(project, age);
      report(options, removed, [
        `Removed ${plural(removed.logs, 'log')} and ${plural(removed.snapshots, 'snapshot')}${options.all ? ', the journal and all that was allowed here' : ''}.`,
      ]);
    });
}
