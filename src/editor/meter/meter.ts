// The sessions of all open folders, kept current.
import * as vscode from 'vscode';
import type { Config } from '../../base/config';
import { levelOf, type Level, type Session } from '../../context/session';
import { SessionFinder } from '../../context/session-finder';
import { handoffOf, isOver } from '../../handoff/handed-off';
import type { JournalEvent } from '../../journal/events';
import type { Folder } from '../folder';
import { repeat } from '../repeat';
import { agentHomes } from '../settings';
import type { Workspace } from '../workspace';

const POLL_MS = 500;
const PINNED = 'pinnedSession';
/** The id of that session's last handoff when it was pinned. */
const PINNED_AFTER = 'pinnedAfterHandoff';

export interface Metered {
  session: Session;
  folder: Folder;
  config: Config;
  level: Level;
  /** Set if it has handed off, and not worked on since. */
  handoff: JournalEvent<'handoff'> | undefined;
}

export class Meter implements vscode.Disposable {
  /** Most recently active first. */
  sessions: Metered[] = [];
  private readonly finders = new WeakMap<Folder, SessionFinder>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly polling: vscode.Disposable;
  private shownLast = '';
  private updating = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly state: vscode.Memento,
    log: vscode.LogOutputChannel,
  ) {
    this.polling = repeat(POLL_MS, log, () => this.update());
  }

  get live(): Metered[] {
    return this.sessions.filter(({ session }) => session.live);
  }

  get pinned(): string | undefined {
    return this.state.get(PINNED);
  }

  /** The pinned session while it is live, else the most recently active. */
  get shown(): Metered | undefined {
    return this.live.find(({ session }) => session.id === this.pinned) ?? this.live[0];
  }

  /** What the status bar would show if this were the only folder. */
  followedIn(folder: Folder): Metered | undefined {
    return [this.shown, ...this.live].find((metered) => metered?.folder === folder);
  }

  in(folder: Folder): Metered[] {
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

  /** Names the stretch of a session since its last compaction. */
  async epochOf({ folder, session }: Metered): Promise<string> {
    return (await this.finders.get(folder)?.epochOf(session)) ?? '';
  }

  /** Updates take turns. */
  update(): Promise<void> {
    const next = (): Promise<void> => this.read();
    return (this.updating = this.updating.then(next, next));
  }

  private async read(): Promise<void> {
    // Where one open folder lies in another, a session belongs to the inner one.
    const innerFirst = this.workspace.folders.toSorted((a, b) => a.key.length - b.key.length).reverse();
    const byTranscript = new Map<string, Metered>();
    for (const folder of innerFirst) {
      if (!folder.status) continue;
      const { project, journal } = folder.status;
      const { root, config } = project;
      const finder = this.finders.get(folder) ?? new SessionFinder(root);
      this.finders.set(folder, finder);
      for (const session of await finder.sessions({ homes: agentHomes(), contextWindow: config.contextWindow })) {
        if (byTranscript.has(session.transcript)) continue;
        const last = session.live ? await handoffOf(session, journal, (own) => finder.epochOf(own)) : undefined;
        const handoff = isOver(session, last) ? last : undefined;
        byTranscript.set(session.transcript, { session, folder, config, level: levelOf(session, config), handoff });
      }
    }
    this.sessions = [...byTranscript.values()].sort((a, b) => b.session.lastActive.localeCompare(a.session.lastActive));
    // The status bar must move on to the session that takes over. Every route to a handoff ends in the journal.
    const ending = this.lastHandoff(this.pinned);
    if (ending && !ending.data.refused && ending.id !== this.state.get(PINNED_AFTER)) await this.pin(undefined);
    const shown = JSON.stringify(this.live.map(({ session, config, handoff }) => [session, config, handoff?.id]));
    if (shown !== this.shownLast) this.changed.fire();
    this.shownLast = shown;
  }

  dispose(): void {
    vscode.Disposable.from(this.polling, this.changed).dispose();
  }
}
