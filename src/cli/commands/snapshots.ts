import { isAgentsShell } from '../../agent/agents-shell';
import { localMinute } from '../../base/text';
import { patchOf } from '../../evidence/restore';
import { checkOf, pointNamed } from '../../evidence/restore-points';
import { takeSnapshot } from '../../evidence/snapshots';
import { shortId } from '../../git/history';
import { requireRepository } from '../../git/project';
import { listSnapshots, shortSnapshotId } from '../../git/snapshot';
import { readRecord, recordRef } from '../../git/version-record';
import { skippedLines } from '../../handoff/report';
import { readJournal } from '../../journal/journal';
import { jsonOption, type Cli } from '../cli';

const VERSIONS_SHOWN = 10;

export function addSnapshot(cli: Cli): void {
  cli.program
    .command('snapshot')
    .description('save a private copy of the working tree, touching nothing of yours')
    .option('-m, --message <label>', 'a name; a snapshot that a person names is kept until `prune --kept`')
    .addOption(jsonOption())
    .action(async (options) => {
      const kept = options.message === undefined || isAgentsShell() ? null : 'named';
      const snapshot = await takeSnapshot(await cli.project(), options.message ?? 'Snapshot', { kept });
      const { id, isNew, label, skipped } = snapshot;
      cli.report(options, snapshot, [
        isNew
          ? `Saved snapshot ${shortSnapshotId(id)}.`
          : `Snapshot ${shortSnapshotId(id)} (${label}) holds these files already.`,
        ...skippedLines(skipped),
      ]);
    });
}

export function addSnapshots(cli: Cli): void {
  cli.program
    .command('snapshots')
    .description('list the snapshots, newest first')
    .option('--diff <id>', 'instead, show how that snapshot differs from HEAD')
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      if (options.diff !== undefined) {
        const patch = await patchOf(project, (await pointNamed(project, options.diff)).id);
        cli.report(options, { patch }, [patch.trimEnd() || 'It does not differ from HEAD.']);
        return;
      }
      const journal = await readJournal(project);
      const repo = requireRepository(project);
      const snapshots = (await listSnapshots(repo)).map((snapshot) => ({
        ...snapshot,
        check: checkOf(snapshot, journal),
      }));
      const lines = snapshots.map(({ id, time, label, check, features, kept }) =>
        [
          shortSnapshotId(id),
          localMinute(new Date(time)),
          label,
          `check ${check ?? 'not-run'}`,
          features && `features ${features}`,
          kept && 'kept',
        ]
          .filter(Boolean)
          .join('  '),
      );
      const recorded = await readRecord(repo, [`--max-count=${VERSIONS_SHOWN}`, recordRef(repo, 'latest')]);
      const versions = recorded.map(({ id, time }) => ({ id, time }));
      cli.report(options, { snapshots, versions }, [
        ...lines,
        lines.length + versions.length === 0 && 'There is no snapshot yet. `baton snapshot` takes one.',
        versions.length > 0 && 'The latest versions of the state files that git ignores, for `baton restore ID FILE`:',
        ...versions.map(({ id, time }) => `${shortId(id)}  ${localMinute(new Date(time))}`),
      ]);
    });
}
