// Which events stay at hand. Older ones are still in the journal, but reading it does not load them.
import type { DataPlace } from '../git/layout';
import type { EventData, EventType, JournalEvent } from './events';

interface Rule<T extends EventType> {
  /** For how many keys the newest event is kept. */
  kept: number;
  /** These are kept besides, however many there are. */
  isOpen?(data: EventData[T]): boolean;
  /** An event that a newer one replaces stays at hand, unless that is of the same version. */
  versions?: { kept: number; of(data: EventData[T]): string };
  /** One set of keys for all worktrees: for the whole repository, or for each project's folder in it. */
  shared?: 'repository' | 'folder';
  /** It is for the user, so from a run's worktree it is filed under the project that the run was started from. */
  forOwner?: true;
}

const RULES: { [T in EventType]: Rule<T> } = {
  check: { kept: 30 },
  verdict: { kept: 300 },
  receipt: {
    kept: 10_000,
    versions: {
      kept: 5000,
      of: ({ fingerprint, outcome, byHand, command }) => [fingerprint, outcome, byHand, command].join(),
    },
    shared: 'folder',
  },
  restore: { kept: 1 },
  handoff: { kept: 30 },
  hook: { kept: 50 },
  start: { kept: 10 },
  setup: { kept: 10 },
  reminder: { kept: 50 },
  notice: { kept: 100 },
  request: { kept: 20 },
  told: { kept: 20 },
  matter: { kept: 50, isOpen: ({ closed }) => closed === null, forOwner: true },
  action: { kept: 30, isOpen: ({ state }) => state !== 'done' && state !== 'not-done', shared: 'repository' },
  deliverable: { kept: 20, isOpen: ({ withdrawn }) => !withdrawn, forOwner: true },
  plan: { kept: 1, forOwner: true },
  run: { kept: 1, forOwner: true },
  wish: { kept: 1, forOwner: true },
  direction: { kept: 30, forOwner: true },
};

/** The worktree under which a project files events of a type. */
export function scopeOf({ worktree, owner }: DataPlace, type: EventType): string {
  return RULES[type].forOwner ? (owner ?? worktree) : worktree;
}

/** The part of a project's name in the journal that is the same in every worktree. */
export function folderOf(worktree: string): string {
  return worktree.replace(/^(?:main|linked-\w+)/, '');
}

/** By key, oldest first. An event without a key has the empty one. */
interface Shelf {
  open: Map<string, JournalEvent>;
  closed: Map<string, JournalEvent>;
  /** By key and version. */
  replaced: Map<string, JournalEvent>;
}

export class Shelves {
  private readonly shelves = new Map<string, Shelf>();

  /** An event of an unknown type is skipped. */
  add(event: JournalEvent): void {
    if (!Object.hasOwn(RULES, event.type)) return;
    const rule: Rule<EventType> = RULES[event.type];
    const { open, closed, replaced } = this.shelfOf(event.worktree, event.type);
    const key = event.key ?? '';
    const previous = closed.get(key);
    if (previous && rule.versions) {
      replaced.set(`${key} ${rule.versions.of(previous.data)}`, previous);
      replaced.delete(`${key} ${rule.versions.of(event.data)}`);
      if (replaced.size > rule.versions.kept) replaced.delete(replaced.keys().next().value ?? '');
    }
    open.delete(key);
    closed.delete(key);
    (rule.isOpen?.(event.data) ? open : closed).set(key, event);
    if (closed.size > rule.kept) closed.delete(closed.keys().next().value ?? '');
  }

  get<T extends EventType>(worktree: string, type: T, key: string): JournalEvent<T> | undefined {
    const { open, closed } = this.shelfOf(worktree, type);
    return (open.get(key) ?? closed.get(key)) as JournalEvent<T> | undefined;
  }

  /** The open ones, the others, and then earlier versions, each newest first. */
  list<T extends EventType>(worktree: string, type: T): JournalEvent<T>[] {
    const { open, closed, replaced } = this.shelfOf(worktree, type);
    return [...replaced.values(), ...closed.values(), ...open.values()].reverse() as JournalEvent<T>[];
  }

  /** In an order in which adding them gives the same shelves. */
  events(): JournalEvent[] {
    return [...this.shelves.values()].flatMap(({ open, closed, replaced }) => [
      ...replaced.values(),
      ...closed.values(),
      ...open.values(),
    ]);
  }

  private shelfOf(worktree: string, type: EventType): Shelf {
    const { shared } = RULES[type];
    const name = `${shared === 'repository' ? '' : shared === 'folder' ? folderOf(worktree) : worktree}/${type}`;
    const shelf = this.shelves.get(name) ?? { open: new Map(), closed: new Map(), replaced: new Map() };
    this.shelves.set(name, shelf);
    return shelf;
  }
}
