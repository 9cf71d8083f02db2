// Follows the tasks and worktrees that are at work beside the open folders, and warns if two sessions edit one file.
import * as vscode from 'vscode';
import { messageOf } from '../base/errors';
import { localize } from '../base/localize';
import type { Session } from '../context/session';
import { otherCheckouts } from '../git/checkouts';
import { describeOverlaps, findOverlaps, takeOverlaps } from '../sessions/overlaps';
import { Overview, type Workplace } from '../status/overview';
import type { Status } from '../status/status';
import { Folder } from './folder';
import { Meter } from './meter/meter';
import { notify } from './notify';
import { repeat } from './repeat';
import { agentHomes, notificationsEnabled } from './settings';
import { Workspace } from './workspace';

/** Other worktrees are outside the workspace, where no watcher sees them. */
const POLL_MS = 2000;
/** Finding overlaps reads the transcripts. */
const OVERLAP_MS = 5000;

interface Followed {
  overview: Overview;
  places: Workplace[];
  /** The sessions when their edits were last compared, and the time of that. */
  compared: { sessions: string; time: number };
}

export class ParallelWork implements vscode.Disposable {
  private readonly followed = new WeakMap<Folder, Followed>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  private updating = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly meter: Meter,
    log: vscode.LogOutputChannel,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      repeat(POLL_MS, log, () => this.update()),
      workspace.onDidChange(() => this.update().catch((error: unknown) => log.warn(messageOf(error)))),
    );
  }

  /** Empty unless there are several. */
  in(folder: Folder): Workplace[] {
    const places = this.followed.get(folder)?.places ?? [];
    return places.length > 1 ? places : [];
  }

  /** Updates run one at a time. */
  update(): Promise<void> {
    const next = async (): Promise<void> => {
      for (const folder of this.workspace.folders) await this.read(folder);
    };
    return (this.updating = this.updating.then(next, next));
  }

  private async read(folder: Folder): Promise<void> {
    const { status } = folder;
    if (!status) return;
    const own = this.followed.get(folder) ?? {
      overview: new Overview(),
      places: [],
      compared: { sessions: '', time: 0 },
    };
    this.followed.set(folder, own);
    const sessions = this.meter.sessionsOf(folder);
    const mayBeSeveral = status.tasks.length > 0 || otherCheckouts(status.project.repo).length > 0;
    const places = mayBeSeveral ? await own.overview.read(status, sessions, agentHomes()) : [];
    const hasChanged = JSON.stringify(places) !== JSON.stringify(own.places);
    own.places = places;
    if (hasChanged) this.changed.fire();
    await warnOfOverlaps(
      status,
      sessions.filter(({ live }) => live),
      own,
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

async function warnOfOverlaps(status: Status, live: readonly Session[], followed: Followed): Promise<void> {
  const { project, journal } = status;
  const [sessions, { compared }] = [live.map(({ lastActive }) => lastActive).join(), followed];
  if (live.length < 2 || !project.trusted || !notificationsEnabled()) return;
  if (sessions === compared.sessions || Date.now() - compared.time < OVERLAP_MS) return;
  followed.compared = { sessions, time: Date.now() };
  const fresh = await takeOverlaps(project, await findOverlaps(project, status, journal, live));
  for (const message of describeOverlaps(fresh)) notify('warning', localize(message));
}
