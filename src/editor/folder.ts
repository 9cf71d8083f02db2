// One workspace folder, and its status as it changes.
import { setTimeout as sleep } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { connectionInputs, readConnections, type Connection } from '../agent/connect/connections';
import { messageOf } from '../base/errors';
import { stampOf } from '../base/stamp';
import { recordNotes } from '../evidence/notes-record';
import { openProject, type Project } from '../git/project';
import { listSnapshots, type Snapshot } from '../git/snapshot';
import { Watchdog } from '../git/watchdog';
import { readStatus, type Status } from '../handoff/status';
import { inputsOf } from '../handoff/status-inputs';
import { livingProcesses } from '../work/actions/action';
import { latestRun } from '../work/run';
import { HistoryReader } from './history-reader';
import { repeat } from './repeat';
import { configDefaults } from './settings';

/** With `guard`, a feature list that git ignores also becomes the guard's baseline, unless it is damaged. */
export type Recording = Parameters<typeof recordNotes>[1];

interface Reading {
  status: Status;
  snapshots: Snapshot[];
  connections: Connection[];
}

const POLL_MS = 500;
/** A file that is caught in mid-write gets this long to become whole before it is called damaged. */
const SETTLE_MS = 800;
/** An agent edits in bursts, and each look at the code runs git. */
const CODE_DELAY_MS = 3000;

export class Folder implements vscode.Disposable {
  /** Undefined until it has first been read. */
  status: Status | undefined;
  snapshots: Snapshot[] = [];
  connections: Connection[] = [];
  /** Why the last attempt to read it failed. */
  failure: string | undefined;
  private inputs: string[] = [];
  private stamp: string | undefined;
  private codeEditedAt: number | undefined;
  private loading = Promise.resolve();
  private readonly watchdog = new Watchdog(() => void this.reload());
  private readonly histories: HistoryReader;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    readonly workspaceFolder: vscode.WorkspaceFolder,
    private readonly log: vscode.LogOutputChannel,
    private readonly onChange: () => void,
  ) {
    // A worktree's git directory and a link's target lie outside the folder, where the editor's watcher does not reach.
    // So the few files that matter are polled, and the watcher only reports edits to everything else.
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(workspaceFolder, '**/*'));
    const onEdit = (uri: vscode.Uri): void => {
      const path = uri.path.slice(workspaceFolder.uri.path.length);
      const matters =
        typeof this.status?.code === 'string' ||
        this.status?.drift.some(({ kind }) => kind === 'missing-path') === true ||
        /\/(?:adr|decisions|specs)\//.test(path);
      if (matters && !/\/(?:\.git|node_modules)(?:\/|$)/.test(path)) this.codeEditedAt ??= Date.now();
    };
    this.histories = new HistoryReader(log, () => void this.reload());
    this.subscriptions = vscode.Disposable.from(
      watcher,
      this.watchdog,
      this.histories,
      watcher.onDidChange(onEdit),
      watcher.onDidCreate(onEdit),
      watcher.onDidDelete(onEdit),
      repeat(POLL_MS, log, () => this.poll()),
    );
  }

  get name(): string {
    return this.workspaceFolder.name;
  }

  get key(): string {
    return this.workspaceFolder.uri.toString();
  }

  /** Under the path by which the user opened the folder, so that a file does not open twice. */
  uriOf(file: string): vscode.Uri {
    return /^(?:[A-Za-z]:)?[\\/]/.test(file)
      ? vscode.Uri.file(file)
      : vscode.Uri.joinPath(this.workspaceFolder.uri, file);
  }

  /** Commands open the project afresh, since the config may have changed a moment ago. */
  open(trusted = vscode.workspace.isTrusted): Promise<Project> {
    const { uri } = this.workspaceFolder;
    return openProject(uri.fsPath, { defaults: configDefaults(uri), trusted });
  }

  /** Loads take turns, so a slow one cannot replace a newer result. */
  reload(recording: Recording = 'draft'): Promise<void> {
    this.loading = this.loading
      .then(() => this.load(recording))
      .catch((error: unknown) => {
        this.log.error(error instanceof Error ? error : messageOf(error));
        this.failure = messageOf(error);
        this.onChange();
      });
    return this.loading;
  }

  private async poll(): Promise<void> {
    const isCodeDue = this.codeEditedAt !== undefined && Date.now() - this.codeEditedAt > CODE_DELAY_MS;
    // A killed action or runner leaves no sign in any file.
    const { status } = this;
    const hasDied =
      status?.work.actions.some(
        ({ state, attempt }) => state === 'running' && attempt && livingProcesses(status.project, attempt).length === 0,
      ) === true ||
      (status?.run?.isLive === true && !latestRun(status.journal)?.isLive);
    if (isCodeDue || hasDied || this.stamp !== (await stampOf(this.inputs))) {
      await this.reload();
    }
  }

  private async load(recording: Recording): Promise<void> {
    this.codeEditedAt = undefined;
    // Taken before reading, so that a change made meanwhile is noticed by the next poll.
    this.stamp = await stampOf(this.inputs);
    const reading = await this.watchdog.read(() => this.read(recording));
    const { status, snapshots, connections } = reading ?? (await this.readWithoutGit());
    const isNewlyDamaged = status.problems.some(
      ({ file, severity }) => severity === 'error' && !this.status?.problems.some((old) => old.file === file),
    );
    if (isNewlyDamaged && this.status) {
      await sleep(SETTLE_MS);
      if (this.stamp !== (await stampOf(this.inputs))) return;
    }
    this.snapshots = snapshots;
    this.connections = connections;
    this.inputs = [...inputsOf(status), ...connectionInputs(status.project)];
    this.status = status;
    this.failure = reading ? undefined : status.project.withoutGit;
    this.onChange();
    this.histories.complete(status);
  }

  private async read(recording: Recording): Promise<Reading> {
    const project = await this.open();
    // A record that cannot be written must not keep the notes from being shown.
    await recordNotes(project, recording).catch((error: unknown) => this.log.warn(messageOf(error)));
    const status = await readStatus(project, 'recent');
    const snapshots = project.repo && status.git ? await listSnapshots(project.repo) : [];
    return { status, snapshots, connections: await readConnections(project, status.journal) };
  }

  /** As in a folder that is not trusted, where git does not run either. */
  private async readWithoutGit(): Promise<Reading> {
    const withoutGit = t('git is not answering. Baton shows what it can without it, and keeps trying.');
    const status = await readStatus({ ...(await this.open(false)), withoutGit });
    return { status, snapshots: [], connections: this.connections };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
