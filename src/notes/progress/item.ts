// The items of the progress notes.
import type { Age } from '../history/ages';
import { plainText } from '../outline/inline';
import type { Node, Outline } from '../outline/node';
import type { SectionKind } from '../vocabulary';
import type { Language } from '../wording';
import type { Log, LogEntry } from './entries';

/** A `rule`, such as how to run things, applies until it is deleted. A `note` fits no other kind. */
export type ItemKind = 'goal' | 'state' | 'step' | 'issue' | 'lesson' | 'rule' | 'note';
export type ItemStatus = 'open' | 'doing' | 'done';

/** An item without its age. */
export interface ParsedItem {
  kind: ItemKind;
  /** Always `open`, except for steps and issues. */
  status: ItemStatus;
  /** As written, on one line. */
  raw: string;
  line: number;
  /** The item's line range and nested detail. */
  node: Node;
  /** The log entry that contains the item. */
  entry: LogEntry | undefined;
  /** The section that contains the item. Undefined outside known sections. */
  group: Group | undefined;
}

export interface Item extends ParsedItem, Age {
  file: string;
  readonly text: string;
}

/** A heading or label of a known kind. */
export interface Group {
  kind: SectionKind;
  node: Node;
  entry: LogEntry | undefined;
  /** Everything listed in the group, finished or not. */
  members: Node[];
}

/** The notes as parsed from the text alone, without history. */
export interface ParsedNotes {
  file: string;
  outline: Outline;
  items: ParsedItem[];
  groups: Group[];
  log: Log;
  /** Checkbox counts for the entire file. */
  checked: number;
  unchecked: number;
  language: Language;
}

/** Parses its markup only when `text` is first read. */
export class LazyItem implements Item {
  kind: ItemKind;
  status: ItemStatus;
  raw: string;
  line: number;
  node: Node;
  entry: LogEntry | undefined;
  group: Group | undefined;
  written: string | null;
  age: number | null;
  order: number;
  #text: string | undefined;

  constructor(
    public file: string,
    item: ParsedItem,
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

/** A step or issue that is not itself marked as done. A later line may still have closed it. */
export function isUnfinished({ kind, status }: ParsedItem): boolean {
  return (kind === 'step' || kind === 'issue') && status !== 'done';
}

/** The category in which to count an item that is not current. */
export function pastKindOf(item: ParsedItem): 'superseded' | 'done' | 'other' {
  return isUnfinished(item) ? 'superseded' : item.status === 'done' ? 'done' : 'other';
}
