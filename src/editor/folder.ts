// A workspace folder, whose status is kept up to date.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { connectionInputs, readConnections, type Connection } from '../agent/connect/connections';
import { connectNewWorktrees } from '../agent/connect/worktrees';
import { messageOf, textOfError } from '../base/errors';
import type { Text } from '../base/message';
import { stampOf } from '../base/stamp';
import { recordNotes } from '../evidence/notes-record';
import { openProject, type Project } from '../git/project';
import { listSnapshots, type Snapshot } from '../git/snapshot';
import { Watchdog } from '../git/watchdog';
import { notesInUse } from '../notes/state-files';
import { readStatus, statusInputs, type Status } from '../status/status';
import { livingProcesses } from '../work/actions/action';
import { latestRun } from '../work/latest-run';
import type { HistoryJob } from './history-worker';
import { repeat } from './repeat';
import { configDefaults } from './settings';

/** Reads long histories in a worker thread, so that later reads find them in the cache. */
export class HistoryReader implements vscode.Disposable {
  private worker: Worker | undefined;
  /** Identifies the last attempt. Without it, a cache that cannot be written would cause endless retries. */
  private attempted: string | undefined;
  private isDisposed = false;

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly onDone: () => void,
  ) {}

  /** Starts reading, in the background, the histories of which `status` has only the recent part. */
  complete(status: Status): void {
    const partial = notesInUse(status).filter(({ history }) => history?.isWhole === false);
    const attempt = JSON.stringify([status.git?.head, partial.map(({ file, history }) => [file, history?.saved])]);
    if (partial.length === 0 || this.worker || this.isDisposed || attempt === this.attempted) return;
    this.attempted = attempt;
    const { root, boundary, config, repo } = status.project;
    const job: HistoryJob = { place: { root, boundary, config, repo }, files: partial.map(({ file }) => file) };
    this.worker = new Worker(path.join(__dirname, 'history-worker.js'), { workerData: job })
      .on('error', (error) => this.log.warn(messageOf(error)))
      .on('exit', () => {
        this.worker = undefined;
        if (!this.isDisposed) this.onDone();
      });
  }

  dispose(): void {
    this.isDisposed = true;
    void this.worker?.terminate();
  }
}

/** With `guard`, a feature list that git ignores also becomes the guard's baseline, unless it is damaged. */
export type RecordMode = Parameters<typeof recordNotes>[1];

interface FolderState {
  status: Status;
  snapshots: Snapshot[];
  connections: Connection[];
}

const POLL_MS = 500;
/** The time that a partly written file gets to become valid before it is reported as damaged. */
const WRITE_GRACE_MS = 800;
/** An agent edits in bursts, and each reload runs git. */
const CODE_DELAY_MS = 3000;

export class Folder implements vscode.Disposable {
  /** Undefined until the first load. */
  status: Status | undefined;
  snapshots: Snapshot[] = [];
  connections: Connection[] = [];
  /** Why the last load failed. */
  failure: Text | undefined;
  private inputs: string[] = [];
  private stamp: string | undefined;
  private codeEditedAt: number | undefined;
  private isDisposed = false;
  private loading = Promise.resolve();
  private readonly watchdog = new Watchdog(() => void this.reload());
  private readonly histories: HistoryReader;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    readonly workspaceFolder: vscode.WorkspaceFolder,
    private readonly log: vscode.LogOutputChannel,
    private readonly onChange: () => void,
  ) {
    // A worktree's git directory and a link's target are outside the folder, where the watcher sees nothing.
    // So the status's input files are polled, and the watcher only reports edits to other files.
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(workspaceFolder, '**/*'));
    const onEdit = (uri: vscode.Uri): void => {
      const path = uri.path.slice(workspaceFolder.uri.path.length);
      const isRelevant =
        typeof this.status?.code === 'string' ||
        this.status?.drift.some(({ kind }) => kind === 'missing-path') === true ||
        /\/(?:adr|decisions|specs)\//.test(path);
      if (isRelevant && !/\/(?:\.git|node_modules)(?:\/|$)/.test(path)) this.codeEditedAt ??= Date.now();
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

  /** Uses the path by which the user opened the folder, so that a file does not open in two tabs. */
  uriOf(file: string): vscode.Uri {
    return /^(?:[A-Za-z]:)?[\\/]/.test(file)
      ? vscode.Uri.file(file)
      : vscode.Uri.joinPath(this.workspaceFolder.uri, file);
  }

  /** Each command opens the project again, because the config may have just changed. */
  open(trusted = vscode.workspace.isTrusted): Promise<Project> {
    const { uri } = this.workspaceFolder;
    return openProject(uri.fsPath, { defaults: configDefaults(uri), trusted });
  }

  /** Loads run one at a time, so that a slow load cannot replace a newer result. */
  reload(recording: RecordMode = 'draft'): Promise<void> {
    this.loading = this.loading
      .then(() => this.load(recording))
      .catch((error: unknown) => {
        // Closing the folder cancels the git commands of a load.
        if (this.isDisposed) return;
        this.log.error(error instanceof Error ? error : messageOf(error));
        this.failure = textOfError(error);
        this.onChange();
      });
    return this.loading;
  }

  private async poll(): Promise<void> {
    const isCodeDue = this.codeEditedAt !== undefined && Date.now() - this.codeEditedAt > CODE_DELAY_MS;
    // No file changes when an action or a runner is killed, so check their processes.
    const { status } = this;
    const hasDied =
      status?.work.actions.some(
        ({ state, attempt }) => state === 'running' && attempt && livingProcesses(status.project, attempt).length === 0,
      ) === true ||
      (status?.run?.isLive === true && !latestRun(status.journal)?.isLive);
    if (isCodeDue || hasDied || this.stamp !== (await stampOf(this.inputs))) await this.reload();
  }

  private async load(recording: RecordMode): Promise<void> {
    this.codeEditedAt = undefined;
    // Take the stamp first, so that the next poll detects a change made during the read.
    this.stamp = await stampOf(this.inputs);
    const state = await this.watchdog.read(() => this.read(recording));
    const { status, snapshots, connections } = state ?? (await this.readWithoutGit());
    const isNewlyDamaged = status.problems.some(
      ({ file, severity }) => severity === 'error' && !this.status?.problems.some((old) => old.file === file),
    );
    if (isNewlyDamaged && this.status) {
      await sleep(WRITE_GRACE_MS);
      if (this.stamp !== (await stampOf(this.inputs))) return;
    }
    this.snapshots = snapshots;
    this.connections = connections;
    this.inputs = [...statusInputs(status), ...connectionInputs(status.project)];
    this.status = status;
    this.failure = state ? undefined : status.project.withoutGit;
    this.onChange();
    this.histories.complete(status);
  }

  private async read(recording: RecordMode): Promise<FolderState> {
    const project = await this.open();
    // Show the notes even if their record cannot be written.
    await recordNotes(project, recording).catch((error: unknown) => this.log.warn(messageOf(error)));
    await connectNewWorktrees(project).catch((error: unknown) => this.log.warn(messageOf(error)));
    const status = await readStatus(project, 'recent');
    const snapshots = project.repo && status.git ? await listSnapshots(project.repo) : [];
    return { status, snapshots, connections: await readConnections(project, status.journal) };
  }

  /** Opens the project as untrusted, which keeps git from running. */
  private async readWithoutGit(): Promise<FolderState> {
    const withoutGit = t('git is not responding. Baton shows what it can without git, and keeps trying.');
    const status = await readStatus({ ...(await this.open(false)), withoutGit });
    return { status, snapshots: [], connections: this.connections };
  }

  dispose(): void {
    this.isDisposed = true;
    this.subscriptions.dispose();
  }
}
