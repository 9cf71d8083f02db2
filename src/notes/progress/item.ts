// One thing that the progress notes list.
import { plainText } from '../outline/inline';
import type { Node } from '../outline/node';
import type { SectionKind } from '../vocabulary';
import type { Entry } from './entries';

export interface Item extends Listed {
  readonly text: string;
}

/** An item before its markup is parsed. */
export interface Listed {
  /** As written, on one line. */
  raw: string;
  line: number;
  node: Node;
  /** The log entry that it stands in. */
  entry: Entry | undefined;
  /** The section that it stands in; none for a ticked or unticked line elsewhere. */
  group: Group | undefined;
}

/** A heading or label of a known kind. */
export interface Group {
  kind: SectionKind;
  node: Node;
  entry: Entry | undefined;
  /** All that it lists, finished or not. */
  members: Node[];
}

/** Markup is parsed only for the items that someone looks at. */
export class LazyItem implements Item {
  raw: string;
  line: number;
  node: Node;
  entry: Entry | undefined;
  group: Group | undefined;
  #text: string | undefined;

  constructor(item: Listed) {
    ({ raw: this.raw, line: this.line, node: this.node, entry: this.entry, group: this.group } = item);
  }

  get text(): string {
    return (this.#text ??= plainText(this.raw));
  }
}
