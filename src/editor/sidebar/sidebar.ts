// The views, over one folder or several.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { localize } from '../../base/localize';
import type { Status } from '../../status/status';
import { taskState } from '../../status/task-state';
import { countWaitingForUser, isWorkEmpty } from '../../work/work';
import { folderFacts, meterFacts, setContext } from '../context-keys';
import type { Folder } from '../folder';
import type { Meter } from '../meter/meter';
import { ParallelWork } from '../parallel-work';
import type { Workspace } from '../workspace';
import { checkpointRows } from './checkpoint-rows';
import { describeFilter, featureRows, featuresSummary, type FeatureFilter } from './feature-rows';
import { decisionRows } from './notes-rows';
import { progressRows, sessionRows, setupRows } from './progress-rows';
import { relayRows } from './relay-rows';
import { COLORS, type Row } from './row';
import { RowTree } from './row-tree';
import { taskRows } from './task-rows';
import { taskStateLabel } from './work-rows';

type Loaded = Folder & { status: Status };

/** How often relative times, such as "4 min ago", are refreshed. */
const CLOCK_MS = 60_000;

export class Sidebar implements vscode.Disposable {
  readonly trees: Record<'tasks' | 'progress' | 'features' | 'decisions' | 'checkpoints', RowTree>;
  filter: FeatureFilter | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly workspace: Workspace,
    private readonly meter: Meter,
    private readonly parallel: ParallelWork,
  ) {
    const tree = (id: string, rows: (status: Status, folder: Folder) => Row[]): RowTree =>
      new RowTree(id, () => this.byFolder(rows));
    this.trees = {
      tasks: tree('baton.tasks', (_, folder) => taskRows(parallel.in(folder))),
      progress: new RowTree('baton.progress', () => [
        ...workspace.folders.flatMap(failureRow),
        ...this.byFolder((status, folder) => {
          const { connections } = folder;
          const followedFirst = [meter.followedIn(folder) ?? [], meter.in(folder)].flat();
          const sessions = [
            ...sessionRows(meter.in(folder), meter.pinned),
            ...relayRows(connections, followedFirst, status.journal),
          ];
          return usesBaton(status) ? progressRows(status, sessions, connections) : setupRows(sessions, connections);
        }, this.loaded),
      ]),
      features: tree('baton.features', (status) => featureRows(status, this.filter)),
      decisions: tree('baton.decisions', decisionRows),
      checkpoints: tree('baton.checkpoints', (status, folder) => checkpointRows(status, folder.snapshots)),
    };
    const clock = setInterval(() => this.refresh(), CLOCK_MS);
    this.subscriptions = vscode.Disposable.from(
      ...Object.values(this.trees),
      workspace.onDidChange(() => this.refresh()),
      parallel.onDidChange(() => this.refresh()),
      meter.onDidChange(() => {
        setContext(meterFacts(meter));
        this.showState();
        this.trees.progress.refresh();
      }),
      { dispose: () => clearInterval(clock) },
    );
    this.refresh();
  }

  setFilter(filter: FeatureFilter | undefined): void {
    this.filter = filter;
    this.refresh();
  }

  private get loaded(): Loaded[] {
    return this.workspace.folders.filter((folder): folder is Loaded => folder.status !== undefined);
  }

  private get inUse(): Loaded[] {
    return this.loaded.filter(({ status }) => usesBaton(status));
  }

  private byFolder(rowsOf: (status: Status, folder: Folder) => Row[], folders = this.inUse): Row[] {
    return folders.flatMap((folder): Row[] => {
      const rows = rowsOf(folder.status, folder).map((row) => ({ ...row, folder: folder.key }));
      if (this.workspace.folders.length === 1 || rows.length === 0) return rows;
      return [
        {
          key: folder.key,
          folder: folder.key,
          label: folder.name,
          description: folder.status.git?.branch ?? undefined,
          icon: 'root-folder',
          expanded: true,
          children: () => rows,
        },
      ];
    });
  }

  private refresh(): void {
    const { filter, inUse, trees, loaded } = this;
    const features = inUse.flatMap(({ status }) => status.features?.items ?? []);
    setContext({
      ...folderFacts(loaded),
      state: inUse.length > 0 ? 'ready' : loaded.length === this.workspace.folders.length ? 'empty' : 'loading',
      filtered: filter !== undefined,
      hasParallelWork: inUse.some((folder) => this.parallel.in(folder).length > 0),
    });
    trees.features.view.description = features.length > 0 ? featuresSummary(features) : undefined;
    const words = filter ? describeFilter(filter) : '';
    trees.features.view.message =
      filter && (trees.features.rows().length > 0 ? t('Filter: {0}', words) : t('No feature matches {0}.', words));
    this.showState();
    for (const tree of Object.values(trees)) tree.refresh();
  }

  /** The view's description shows the task's state, and its badge counts the items that need the user. */
  private showState(): void {
    const { view } = this.trees.progress;
    const words = this.inUse.flatMap((folder) => {
      const counted = this.meter.in(folder).filter(({ handoff, isClosed }) => handoff ?? !isClosed);
      const sessions = counted.map(({ session, handoff, relay }) => ({
        session,
        isOver: handoff !== undefined && relay?.state !== 'under-way',
      }));
      return taskStateLabel(taskState(folder.status, sessions).state) ?? [];
    });
    const value = this.inUse.reduce((sum, { status }) => sum + countWaitingForUser(status.work), 0);
    const tasks = this.inUse.flatMap(({ status }) => status.task?.name ?? []);
    view.description = [...tasks, ...new Set(words)].join(', ') || undefined;
    view.badge =
      value > 0
        ? { value, tooltip: value === 1 ? t('1 thing needs you') : t('{0} things need you', value) }
        : undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

function usesBaton({ problems, guard, work, run, sources, packages, tasks }: Status): boolean {
  return (
    problems.length + packages.length + tasks.length > 0 ||
    guard !== undefined ||
    !isWorkEmpty(work) ||
    run !== undefined ||
    Object.values(sources).some(({ file }) => file !== undefined)
  );
}

function failureRow({ name, failure }: Folder): Row[] {
  if (failure === undefined) return [];
  return [
    {
      label: t('Could not read {0}', name),
      description: localize(failure),
      tooltip: t('{0}\nClick to try again.', localize(failure)),
      icon: 'error',
      color: COLORS.bad,
      command: 'baton.status',
    },
  ];
}
