// Puts a section's pieces under the headings, list items and table headers that give them meaning.
import { isOld, type Age } from '../../../notes/history/ages';
import type { Node } from '../../../notes/outline/node';
import type { Piece } from '../pack';
import { heading, safe } from '../quote';
import { wordsOf, type Excerpt, type Section, type Source } from './excerpt';

/** A node, or the header of a table. */
type Context = Node | readonly string[];

interface Level {
  context: Context;
  piece: Piece;
  /** That of the youngest line below it. */
  age?: Age;
}

const CONTEXT_BYTES = 200;

export function nest(source: Source, section: Section, pieceOf: (excerpt: Excerpt, lead: string) => Piece): Piece[] {
  const top: Piece[] = [];
  let open: Level[] = [];
  const append = (level: Level): void => {
    const parent = open.at(-1)?.piece;
    (parent ? (parent.children ??= []) : top).push(level.piece);
    open.push(level);
  };
  for (const excerpt of section.excerpts) {
    const { node } = excerpt;
    const above = ancestorsOf(source.notes.outline.root, node).filter(section.isContext);
    const path: Context[] = node.table?.header.length ? [...above, node.table.header] : above;
    const parted = open.findIndex(({ context }, depth) => context !== path[depth]);
    if (parted >= 0) open = open.slice(0, parted);
    for (const context of path.slice(open.length)) append(levelOf(source, section, context, open));
    const age = source.freshness.ageOf(node);
    for (const level of open) if (!level.age || age.order > level.age.order) level.age = age;
    append({ context: node, piece: pieceOf(excerpt, indentIn(open) + (excerpt.lead ?? markerOf(node, open))) });
  }
  return section.label === undefined ? top : [heading(`> ${section.label}:`, top)];
}

function levelOf({ freshness, notes }: Source, { isDated }: Section, context: Context, open: readonly Level[]): Level {
  const indent = indentIn(open);
  const marker = 'type' in context ? markerOf(context, open) : '';
  const text = (): string => {
    if (!('type' in context)) return indent + safe(`| ${context.join(' | ')} |`, CONTEXT_BYTES);
    const entry = notes.log.entries.find(({ node }) => node === context);
    const age = entry ? notes.log.places.get(entry) : level.age;
    const isInEntry =
      !entry && notes.log.entries.some(({ node, end }) => node.first < context.first && context.first <= end);
    const note =
      isDated && context.type === 'heading' && !isInEntry && age && isOld(age) ? freshness.describe(age) : undefined;
    return `${indent}${marker}${safe(wordsOf(context), CONTEXT_BYTES)}${note === undefined ? '' : ` (${note})`}`;
  };
  const level: Level = { context, piece: { full: () => `> ${text()}` } };
  return level;
}

function indentIn(open: readonly Level[]): string {
  return '  '.repeat(Math.min(4, open.filter(({ context }) => 'type' in context && context.type !== 'heading').length));
}

function markerOf({ type, marker, raw }: Node, open: readonly Level[]): string {
  if (type === 'item') return `${/\d+/.exec(marker)?.[0].concat('.') ?? '-'} `;
  if (type !== 'heading' || /[:：]\W*$/.test(raw)) return type === 'code' ? '    ' : '';
  return `${'#'.repeat(1 + open.filter(({ context }) => 'type' in context && context.type === 'heading').length)} `;
}

/** The nodes that hold this one, from the outermost. */
function ancestorsOf(parent: Node, node: Node): Node[] {
  const child = parent.children.findLast(({ first }) => first <= node.first);
  return !child || child === node ? [] : [child, ...ancestorsOf(child, node)];
}
