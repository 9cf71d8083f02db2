// Tracks the agent sessions of all open folders.
import * as vscode from 'vscode';
import { AGENTS } from '../../adapters/registry';
import type { Config } from '../../base/config';
import { levelOf, thresholdsFor, type Level, type Session } from '../../context/session';
import { SessionFinder } from '../../context/session-finder';
import type { JournalEvent } from '../../journal/events';
import { handoffOf, hasReportedEnd, isIdleSinceHandoff } from '../../sessions/handed-off';
import type { Folder } from '../folder';
import { isAtRelay, relayOutlook, type RelayOutlook } from '../relay/outlook';
import { titleInLine } from '../relay/title';
import { repeat } from '../repeat';
import { agentHomes } from '../settings';
import type { Workspace } from '../workspace';

const POLL_MS = 500;
const PINNED = 'pinnedSession';
/** The key for the id of the pinned session's last handoff at the time of pinning. */
const PINNED_AFTER = 'pinnedAfterHandoff';

export interface MeteredSession {
  session: Session;
  folder: Folder;
  config: Config;
  level: Level;
  /** Set if the session has handed off, and has done no work since. */
  handoff: JournalEvent<'handoff'> | undefined;
  /** The user has left or cleared it, as its hooks have reported. */
  isClosed: boolean;
  /** Set only for a live session that has reached the threshold or handed off. */
  relay: RelayOutlook | undefined;
}

/** A session that a relay has left was active a moment ago, but its context is gone. */
function hasContext({ session, relay }: MeteredSession): boolean {
  return session.live && relay?.state !== 'arrived';
}

/** The live sessions that may still do work. The newest stays even if it is closed, since it may need a handoff. */
export function openSessions(sessions: readonly MeteredSession[], pinned: string | undefined): MeteredSession[] {
  return sessions
    .filter(hasContext)
    .filter(({ session, isClosed }, index) => index === 0 || !isClosed || session.id === pinned);
}

/** Those that are worth a row: one that has handed off is hidden once a newer one has taken over. */
export function currentSessions(sessions: readonly MeteredSession[], pinned: string | undefined): MeteredSession[] {
  return openSessions(sessions, pinned).filter(
    ({ session, handoff }, index) => index === 0 || !handoff || session.id === pinned,
  );
}

export class Meter implements vscode.Disposable {
  /** Most recently active first. A session that works in several folders has an entry for each. */
  sessions: MeteredSession[] = [];
  private readonly finders = new WeakMap<Folder, SessionFinder>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly polling: vscode.Disposable;
  private lastState = '';
  private updating = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly state: vscode.Memento,
    private readonly storage: vscode.Uri | undefined,
    log: vscode.LogOutputChannel,
  ) {
    this.polling = repeat(POLL_MS, log, () => this.update());
  }

  /** Each live session once, with its first folder. */
  get live(): MeteredSession[] {
    const live = this.sessions.filter(hasContext);
    return live.filter((one) => one === live.find(({ session }) => session.transcript === one.session.transcript));
  }

  get pinned(): string | undefined {
    return this.state.get(PINNED);
  }

  /** The pinned session while it is live, else the most recently active. */
  get shown(): MeteredSession | undefined {
    return this.live.find(({ session }) => session.id === this.pinned) ?? this.live[0];
  }

  /** The session that the status bar would show if this were the only folder. */
  followedIn(folder: Folder): MeteredSession | undefined {
    const live = this.in(folder).filter(hasContext);
    return live.find(({ session }) => session.id === this.pinned) ?? live[0];
  }

  in(folder: Folder): MeteredSession[] {
    return this.sessions.filter((metered) => metered.folder === folder);
  }

  sessionsOf(folder: Folder): Session[] {
    return this.in(folder).map(({ session }) => session);
  }

  async pin(id: string | undefined): Promise<void> {
    await Promise.all([this.state.update(PINNED_AFTER, this.lastHandoff(id)?.id), this.state.update(PINNED, id)]);
    this.changed.fire();
  }

  private lastHandoff(id: string | undefined): JournalEvent<'handoff'> | undefined {
    return this.sessions.find(({ session }) => session.id === id)?.folder.status?.journal?.latest('handoff', id);
  }

  /** Identifies the part of a session since its last compaction. */
  async epochOf({ folder, session }: MeteredSession): Promise<string> {
    return (await this.finders.get(folder)?.epochOf(session)) ?? '';
  }

  /** Updates run one at a time. */
  update(): Promise<void> {
    const next = (): Promise<void> => this.read();
    return (this.updating = this.updating.then(next, next));
  }

  private async recordWindow(): Promise<void> {
    if (!this.storage) return;
    const roots = this.workspace.folders.flatMap(({ status }) => status?.project.root ?? []);
    for (const agent of AGENTS) await agent.recordWindow?.({ extensionStorage: this.storage.fsPath, roots });
  }

  private async read(): Promise<void> {
    await this.recordWindow();
    // If one open folder is inside another, a session belongs to the inner folder.
    const innerFirst = this.workspace.folders.toSorted((a, b) => a.key.length - b.key.length).reverse();
    const byPlace = new Map<string, MeteredSession>();
    for (const folder of innerFirst) {
      if (!folder.status) continue;
      const { project, journal } = folder.status;
      const { root, config } = project;
      const finder = this.finders.get(folder) ?? new SessionFinder(root);
      this.finders.set(folder, finder);
      const sessions = await finder.sessions({ homes: agentHomes(), contextWindow: config.contextWindow });
      for (const found of sessions) {
        const session = { ...found, title: titleInLine(found, sessions, journal) };
        const place = `${session.transcript}\n${session.cwd}`;
        if (byPlace.has(place)) continue;
        const last = session.live ? await handoffOf(session, journal, (own) => finder.epochOf(own)) : undefined;
        const handoff = isIdleSinceHandoff(session, last) || isAtRelay(session, last, journal) ? last : undefined;
        const level = levelOf(session, config);
        const { connections } = folder;
        const relay =
          session.live && (handoff ?? level !== 'calm')
            ? relayOutlook({ session, sessions, epoch: await finder.epochOf(session), handoff, connections, journal })
            : undefined;
        byPlace.set(place, {
          session,
          folder,
          config: { ...config, ...thresholdsFor(session, config) },
          level,
          // After a message from the user, the session goes on, and hands off again.
          handoff: relay?.state === 'ahead' ? undefined : handoff,
          isClosed: session.live && hasReportedEnd(session, journal),
          relay,
        });
      }
    }
    this.sessions = [...byPlace.values()].sort(
      (a, b) =>
        b.session.lastActive.localeCompare(a.session.lastActive) ||
        a.folder.workspaceFolder.index - b.folder.workspaceFolder.index,
    );
    // Unpin a session after its handoff, so that the status bar follows the next one. The journal has every handoff.
    const ending = this.lastHandoff(this.pinned);
    if (ending && !ending.data.refused && ending.id !== this.state.get(PINNED_AFTER)) await this.pin(undefined);
    const state = JSON.stringify(
      this.live.map(({ session, config, handoff, isClosed, relay }) => [session, config, handoff?.id, isClosed, relay]),
    );
    if (state !== this.lastState) this.changed.fire();
    this.lastState = state;
  }

  dispose(): void {
    vscode.Disposable.from(this.polling, this.changed).dispose();
  }
}
