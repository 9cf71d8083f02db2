// What the progress notes say, item by item.
import type { Age } from '../history/ages';
import { plainText } from '../outline/inline';
import type { Node, Outline } from '../outline/node';
import type { SectionKind } from '../vocabulary';
import type { Language } from '../wording';
import type { Entry, Log } from './entries';

/** A `rule` holds until it is deleted, as does how to run things. A `note` is whatever fits no other kind. */
export type ItemKind = 'goal' | 'state' | 'step' | 'issue' | 'lesson' | 'rule' | 'note';
export type ItemStatus = 'open' | 'doing' | 'done';

/** An item as the text alone gives it. */
export interface Listed {
  kind: ItemKind;
  /** Only a step or an issue is ever anything but open. */
  status: ItemStatus;
  /** As written, on one line. */
  raw: string;
  line: number;
  /** It has the item's span, and its detail. */
  node: Node;
  /** The log entry that it stands in. */
  entry: Entry | undefined;
  /** The section that it stands in; none for a ticked or unticked line elsewhere. */
  group: Group | undefined;
}

export interface Item extends Listed, Age {
  file: string;
  readonly text: string;
}

/** A heading or label of a known kind. */
export interface Group {
  kind: SectionKind;
  node: Node;
  entry: Entry | undefined;
  /** All that it lists, finished or not. */
  members: Node[];
}

/** What the text alone says, as plain data. */
export interface ParsedNotes {
  file: string;
  outline: Outline;
  items: Listed[];
  groups: Group[];
  log: Log;
  /** Task-list items in the whole file. */
  checked: number;
  unchecked: number;
  language: Language;
}

/** Markup is parsed only for the items that someone looks at. */
export class LazyItem implements Item {
  kind: ItemKind;
  status: ItemStatus;
  raw: string;
  line: number;
  node: Node;
  entry: Entry | undefined;
  group: Group | undefined;
  written: string | null;
  age: number | null;
  order: number;
  #text: string | undefined;

  constructor(
    public file: string,
    item: Listed,
    age: Age,
  ) {
    ({ kind: this.kind, status: this.status, raw: this.raw, line: this.line } = item);
    ({ node: this.node, entry: this.entry, group: this.group } = item);
    ({ written: this.written, age: this.age, order: this.order } = age);
  }

  get text(): string {
    return (this.#text ??= plainText(this.raw));
  }
}

/** A step or an issue that its own line does not mark as done. */
export function isUnfinished({ kind, status }: Listed): boolean {
  return (kind === 'step' || kind === 'issue') && status !== 'done';
}

/** What an item that is not current is counted as. */
export function pastKindOf(item: Listed): 'superseded' | 'done' | 'other' {
  return isUnfinished(item) ? 'superseded' : item.status === 'done' ? 'done' : 'other';
}
