// Merges three versions of a state file by meaning.
import { diffComm } from 'node-diff3';
import type { StateKind } from '../../base/config';
import { msg, type Text } from '../../base/message';
import { clip, commonEnds, lineEndOf, oneLine, splitLines } from '../../base/text';
import { decisionsInNotes, readDecisions } from '../decisions/read';
import { readProgress } from '../progress/read';
import { contentOf, decisionsTree, notesTree } from './blocks';
import { mergeFeatureLists } from './features';
import { planIds, withIds, type Renumbered } from './ids';
import { mergeNotes } from './notes';
import { mergeOutlines, type OutlineOptions } from './outline';
import { Arbiter, changedSide, mapVersions, type Side, type Versions } from './versions';

/** An archive has the format of the notes, but nothing in it is current. */
export type MergeKind = StateKind | 'archive';

export interface MergeOptions {
  /** The side with the later handoff. */
  newer?: Side;
  markers?: Markers;
  now?: Date;
}

/** The lines that open, divide and close a conflict. */
export type Markers = [string, string, string];

export interface MergeResult {
  /** With markers around each real disagreement. */
  text: string;
  hasConflicts: boolean;
  renumbered: Renumbered[];
}

export function markersOf(size = 7): Markers {
  return [`${'<'.repeat(size)} ours`, '='.repeat(size), `${'>'.repeat(size)} theirs`];
}

/** Throws a `BatonError` if a version cannot be read, or the result cannot be written safely. */
export function mergeStateFile(
  file: string,
  kind: MergeKind,
  given: Versions<string>,
  options: MergeOptions = {},
): MergeResult {
  const { newer = 'theirs', markers = markersOf(), now = new Date() } = options;
  const ends = mapVersions(given, lineEndOf);
  const lineEnd = ends[changedSide(ends) ?? 'ours'];
  const texts = mapVersions(given, (text, name) =>
    ends[name] === lineEnd ? text : text.replace(/\r\n?|\n/g, lineEnd),
  );
  const mergeFor = (arbiter: Arbiter): Omit<MergeResult, 'hasConflicts'> =>
    kind === 'features'
      ? mergeFeatureLists(file, texts, arbiter)
      : mergeMarkdown(file, kind, texts, { arbiter, newer, lineEnd }, now);
  const arbiter = new Arbiter('ours');
  const ours = mergeFor(arbiter);
  const theirs = arbiter.overruled.length > 0 ? mergeFor(new Arbiter('theirs')) : ours;
  const hasConflicts = ours.text !== theirs.text;
  return {
    ...ours,
    hasConflicts,
    text: hasConflicts ? withMarkers(ours.text, theirs.text, markers, lineEnd) : ours.text,
  };
}

function mergeMarkdown(
  file: string,
  kind: MergeKind,
  given: Versions<string>,
  options: OutlineOptions,
  now: Date,
): Omit<MergeResult, 'hasConflicts'> {
  const decisions = mapVersions(given, (text) => {
    const lines = splitLines(text);
    const items = kind === 'decisions' ? readDecisions(file, text).items : decisionsInNotes(readProgress(file, text));
    return items.map(({ id, title, node }) => {
      const own = contentOf(lines.slice(node.first, node.end + 1));
      return { id, title, body: id === null ? own : own.replace(id, '') };
    });
  });
  const { changes, renumbered } = planIds(decisions);
  const texts = withIds(given, changes);
  if (kind === 'progress') return { text: mergeNotes(file, texts, options, now), renumbered };
  const trees = mapVersions(texts, (text) =>
    kind === 'decisions' ? decisionsTree(readDecisions(file, text), text) : notesTree(readProgress(file, text), text),
  );
  return { text: mergeOutlines(trees, options), renumbered };
}

function withMarkers(ours: string, theirs: string, [open, divider, close]: Markers, lineEnd: string): string {
  // node-diff3 uses lines as object keys, and is slow on a long file.
  const [our = [], their = []] = [ours, theirs].map((text) => splitLines(text).map((line) => ` ${line}`));
  const { head, tail } = commonEnds(our, their);
  const parts = diffComm(our.slice(head, our.length - tail), their.slice(head, their.length - tail));
  const middle = parts.flatMap(
    (part) =>
      part.common ??
      [` ${open}`, ...part.buffer1, ` ${divider}`, ...part.buffer2, ` ${close}`].map((line) =>
        /[\r\n]$/.test(line) ? line : line + lineEnd,
      ),
  );
  return [...our.slice(0, head), ...middle, ...our.slice(our.length - tail)].map((line) => line.slice(1)).join('');
}

export function describeRenumbered(file: string, { title, from, to }: Renumbered): Text {
  return msg`${file}: both sides added ${from}, so “${clip(oneLine(title), 100)}” is now ${to}.`;
}
