// The commands that take, list and restore snapshots.
import path from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { isAgentsShell } from '../../agent/agents-shell';
import { protectOthersFiles } from '../../agent/restore-scope';
import { BatonError } from '../../base/errors';
import { atMost, joinWith, listSome, msg, plural, sentences, type Line, type Text } from '../../base/message';
import { relativeName } from '../../base/paths';
import { localMinute } from '../../base/text';
import {
  narrowRestore,
  patchOf,
  previewRestore,
  restoreFiles,
  type FileChange,
  type RestorePreview,
} from '../../evidence/restore';
import { checkOf, findRestorePoint, lastGreen, resumePoint, undoPoint } from '../../evidence/restore-points';
import { takeSnapshot } from '../../evidence/snapshots';
import { shortId } from '../../git/history';
import { requireRepository } from '../../git/project';
import { listSnapshots, shortSnapshotId, type Snapshot } from '../../git/snapshot';
import { readRecord, recordRef } from '../../git/version-record';
import { skippedLines } from '../../handoff/report';
import { readJournal } from '../../journal/journal';
import { jsonOption, type Cli } from '../cli';

const VERSIONS_SHOWN = 10;
const CHECK_OUTCOMES: Record<string, Text> = {
  passed: msg`passed`,
  failed: msg`failed`,
  'no-tests': msg`no-tests`,
  'not-run': msg`not-run`,
};

export function addSnapshot(cli: Cli): void {
  cli.program
    .command('snapshot')
    .description(t('save a private copy of the working tree, without changing your files or branches'))
    .option('-m, --message <label>', t('a name; a snapshot that a person names is kept until `prune --kept`'))
    .addOption(jsonOption())
    .action(async (options) => {
      const kept = options.message === undefined || isAgentsShell() ? null : 'named';
      const snapshot = await takeSnapshot(await cli.project(), options.message ?? msg`Snapshot`, { kept });
      const { id, isNew, label, skipped } = snapshot;
      cli.report(options, snapshot, [
        isNew
          ? msg`Saved snapshot ${shortSnapshotId(id)}.`
          : msg`Snapshot ${shortSnapshotId(id)} (${label}) already contains these files.`,
        ...skippedLines(skipped),
      ]);
    });
}

export function addSnapshots(cli: Cli): void {
  cli.program
    .command('snapshots')
    .description(t('list the snapshots, newest first'))
    .option('--diff <id>', t('instead, show how that snapshot differs from HEAD'))
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      if (options.diff !== undefined) {
        const patch = await patchOf(project, (await findRestorePoint(project, options.diff)).id);
        cli.report(options, { patch }, [patch.trimEnd() || msg`It does not differ from HEAD.`]);
        return;
      }
      const journal = await readJournal(project);
      const repo = requireRepository(project);
      const snapshots = (await listSnapshots(repo)).map((snapshot) => ({
        ...snapshot,
        check: checkOf(snapshot, journal),
      }));

      const recorded = await readRecord(repo, [`--max-count=${VERSIONS_SHOWN}`, recordRef(repo, 'latest')]);
      const versions = recorded.map(({ id, time }) => ({ id, time }));
      cli.report(options, { snapshots, versions }, [
        ...snapshots.map(snapshotLine),
        snapshots.length + versions.length === 0 && msg`There is no snapshot yet. Run \`baton snapshot\` to take one.`,
        versions.length > 0 &&
          msg`The latest versions of the state files that git ignores, for \`baton restore ID FILE\`:`,
        ...versions.map(({ id, time }) => `${shortId(id)}  ${localMinute(new Date(time))}`),
      ]);
    });
}

/** `check` is in the format of the `Baton-Check` trailer, such as "passed 42/42". */
function snapshotLine({ id, time, label, check, features, kept }: Snapshot & { check: string | null }): Text {
  const [outcome = '', ...counts] = (check ?? 'not-run').split(' ');
  const result = sentences(CHECK_OUTCOMES[outcome] ?? outcome, ...counts);
  const columns = [label, msg`check ${result}`, features && msg`features ${features}`, kept && msg`kept`];
  const start = `${shortSnapshotId(id)}  ${localMinute(new Date(time))}`;
  return joinWith([start, ...columns], (a, b) => msg`${a}  ${b}`);
}

const SHOWN = 100;

export function addRestore(cli: Cli): void {
  cli.program
    .command('restore')
    .description(t('restore files from a snapshot or commit; this can be undone, and moves no branch'))
    .usage('ID [FILE...] | --last-green [FILE...] | --undo | --continue')
    .argument('[id-and-files...]', t('a snapshot or commit, then the files or folders to restore (default: all)'))
    .option('--last-green', t('the newest code on which the check had no new failures'))
    .addOption(new Option('--undo', t('undo the last restore')).conflicts('lastGreen'))
    .addOption(new Option('--continue', t('finish a restore that was interrupted')).conflicts(['lastGreen', 'undo']))
    .option('--dry-run', t('only show what would change'))
    .option('-y, --yes', t('do not ask first'))
    .addOption(jsonOption())
    .action(async (operands, options) => {
      const implied =
        (options.undo && undoPoint) ?? (options.continue && resumePoint) ?? (options.lastGreen && lastGreen);
      const [id, ...files] = implied ? ['', ...operands] : operands;
      if (id === undefined) {
        const message = msg`Name a snapshot or commit, or give --last-green or --undo. \`baton snapshots\` lists them.`;
        throw new BatonError('usage', message);
      }
      const [project, start] = [await cli.project(), await cli.startFolder()];
      const target = await (implied ? implied(project) : findRestorePoint(project, id));
      const point = await narrowRestore(
        project,
        protectOthersFiles(project, target, isAgentsShell()),
        files.map((file) => relativeName(project.root, path.resolve(start, file))),
      );

      const asks = cli.canAsk(options);
      if (options.dryRun ?? asks) {
        const preview = await previewRestore(project, point);
        const count = plural(preview.changes.length, 'file');
        cli.report(options, { id: null, target: point.id, ...restorationJson(preview) }, [
          ...restorationLines(preview),
          msg`Restoring ${point.name} would change ${count}.`,
        ]);
        if (options.dryRun ?? preview.changes.length === 0) return;
        await cli.requireConsent(options, msg`Restore? It can be undone.`, msg`Nothing was restored.`);
      }
      const result = await restoreFiles(project, point);
      const { safety, rest, spared } = result;
      const restored = msg`Restored ${plural(result.changes.length, 'file')} from ${point.name}.`;
      cli.report(options, { id: safety, target: point.id, ...restorationJson(result), rest }, [
        ...restorationLines(asks ? { ...result, changes: [], spared: [], merged: [] } : result),
        safety === null
          ? spared.length > 0
            ? msg`No file was changed for ${point.name}.`
            : msg`No file needed to change for ${point.name}.`
          : rest.length > 0
            ? msg`${restored} \`baton restore --undo\` undoes the rest: ${listSome(rest, 5)}.`
            : msg`${restored} Undo it with \`baton restore --undo\`, or later with \`baton restore ${shortSnapshotId(safety)}\`.`,
      ]);
    });
}

function restorationJson({ changes, left, spared, merged }: RestorePreview): object {
  return {
    changes: changes.map((change) => ({ path: change.path, action: change.action })),
    skipped: [...left, ...spared.map(({ path: name, reason }) => ({ path: name, reason }))],
    merged,
  };
}

function restorationLines({ changes, left, spared, merged }: RestorePreview): Line[] {
  const changeLine = ({ action, path: name }: FileChange): Text =>
    ({ create: msg`create    ${name}`, overwrite: msg`overwrite ${name}`, delete: msg`delete    ${name}` })[action];
  const groups = [
    changes.map(changeLine),
    [...left, ...spared].map((file) => msg`Left as it is: ${file.path} (${file.reason})`),
    merged.map((name) => msg`Kept in ${name}: what a pull or merge brought in`),
  ];
  return [
    ...groups.flatMap((lines) => atMost(lines, SHOWN)),
    spared.length + merged.length > 0 && msg`To restore such a file anyway, name it in the command.`,
  ];
}
