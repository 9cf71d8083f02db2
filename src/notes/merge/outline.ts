// Merges notes or a decision log block by block. A block stays unless a side removed it and the other left it alone.
import { diff3Merge } from 'node-diff3';
import { groupBy } from '../../base/aggregate';
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import { clip, oneLine } from '../../base/text';
import { splitAtBars } from '../outline/node';
import { coverage, similarity } from '../progress/similarity';
import { isPlaceholder } from '../vocabulary';
import { alignLists, bestLikeness, overlapOf, type Aligned, type Matcher } from './align';
import { blocksIn, contentOf, gistOf, linesIn, type Block, type BlockTree } from './blocks';
import { layOut } from './layout';
import { Arbiter, changedSide, laterSide, mapVersions, SIDES, type Side, type Versions } from './versions';

export interface OutlineOptions {
  arbiter: Arbiter;
  /** The side with the later handoff. */
  newer: Side;
  lineEnd: string;
}

export function mergeOutlines(trees: Versions<BlockTree>, options: OutlineOptions): string {
  const roots = mapVersions(trees, ({ root }) => root);
  refuseChangedMoves(roots);
  const context: Context = { ...options, matcher: blockMatcher(trees), revived: [] };
  const children = mergeChildren(roots, context);
  const { tail } = trees[changedSide(mapVersions(trees, ({ tail }) => tail.join(''))) ?? 'ours'];
  // Lines that one side removed and the other changed do not merge. If these do, the block was only reworded.
  const byLines =
    context.revived.length > 0
      ? mergeLines(mapVersions(trees, (tree) => [...linesIn(tree.root), ...tree.tail]))
      : undefined;
  const lines = byLines ?? [...linesIn({ ...roots.ours, children }), ...tail];
  const isUnended = (line = '\n'): boolean => !/[\r\n]$/.test(line);
  const text = lines.map((line) => (isUnended(line) ? line + options.lineEnd : line)).join('');
  const endsBare = mapVersions(trees, (tree) => isUnended(tree.tail.at(-1) ?? linesIn(tree.root).at(-1)));
  return endsBare[changedSide(endsBare) ?? 'ours'] ? text.replace(/(?:\r\n?|\n)$/, '') : text;
}

/** Blocks are compared only within their parents, so the change would end up beside the moved block, not in it. */
function refuseChangedMoves(roots: Versions<Block>): void {
  const places = mapVersions(roots, (root) => {
    const all = [root, ...blocksIn(root)].flatMap((parent) => parent.children.map((block) => ({ block, parent })));
    return groupBy(all, ({ block }) => block.key);
  });
  for (const [key, [old, twin]] of places.base) {
    if (!old || twin || old.block.isListed || old.block.role !== undefined || old.parent.role === 'record') continue;
    for (const side of SIDES) {
      const [now, again] = places[side].get(key) ?? [];
      if (!now || again || now.parent.key === old.parent.key) continue;
      const isRenamed =
        [now, old].every(({ parent }) => parent.type !== 'root') &&
        !places[side].has(old.parent.key) &&
        !places.base.has(now.parent.key);
      const others = places[side === 'ours' ? 'theirs' : 'ours'].get(key) ?? [];
      const isLeftAlone = others.some(
        ({ block, parent }) =>
          parent.key === now.parent.key || contentOf(linesIn(block)) === contentOf(linesIn(old.block)),
      );
      if (isRenamed || isLeftAlone) continue;
      const words = clip(oneLine(old.block.words), 60);
      throw new BatonError(
        'failed',
        msg`One side has moved “${words}” and the other has changed it, so the file is merged line by line.`,
      );
    }
  }
}

interface Context extends OutlineOptions {
  matcher: Matcher<Block>;
  /** The blocks that stay although one side seems to have removed them. Steps are left out, since they do move. */
  revived: Block[];
}

function blockMatcher(trees: Versions<BlockTree>): Matcher<Block> {
  const all = mapVersions(trees, ({ root }) => blocksIn(root));
  const keys = mapVersions(all, (blocks) => new Set(blocks.map(({ key }) => key)));
  // Baton never rewords a step, so what a handoff has replaced was dropped.
  const hasHandedOff = SIDES.some((side) =>
    all[side].some(({ role, key }) => role === 'record' && !keys.base.has(key)),
  );
  const overlap = (one: Block, other: Block): number =>
    overlapOf(...([one, other].map((block) => blocksIn(block).map(({ key }) => key)) as [string[], string[]]));
  const mayBeSame = (old: Block, now: Block, side: Side): boolean =>
    old.type === now.type &&
    old.role !== 'record' &&
    now.role !== 'record' &&
    (old.type === 'heading' || (!keys[side].has(old.key) && !keys.base.has(now.key)));
  const { newestFirst } = all.ours.length >= all.theirs.length ? trees.ours : trees.theirs;
  return {
    key: ({ key, role }) => (role === 'goal' ? role : key),
    content: (block) => contentOf(linesIn(block)),
    overlap,
    rewording(old, now, side) {
      if (old.label !== undefined && old.label === now.label && old.role !== 'record') return 1;
      if (!mayBeSame(old, now, side)) return 0;
      if (old.role !== 'entry') {
        return bestLikeness(similarity(old.words, now.words), old.type === 'item' ? 0 : overlap(old, now));
      }
      // The titles of a log's entries are all alike.
      const isExtended = old.date !== undefined && old.date === now.date && coverage(old.words, now.words) === 1;
      return bestLikeness(Number(isExtended), overlap(old, now));
    },
    mayReplace: (old, now, side) =>
      mayBeSame(old, now, side) &&
      old.role !== 'entry' &&
      !isPlaceholder(old.words) &&
      (old.type !== 'item' || !hasHandedOff),
    isSameAddition,
    theirsGoesFirst(ours, theirs) {
      // Whatever follows a heading would become part of its section.
      const depth = ({ type, rank }: Block): number => (type === 'heading' ? rank : Infinity);
      if (depth(ours) !== depth(theirs)) return depth(theirs) > depth(ours);
      const isInLog = [ours, theirs].every(
        ({ role, date }) => date !== undefined || role === 'decision' || role === 'entry' || role === 'record',
      );
      return isInLog && newestFirst === (theirs.date ?? '') >= (ours.date ?? '');
    },
  };
}

/** For two new blocks with the same key. If they are not one, both stay. */
function isSameAddition(ours: Block, theirs: Block): boolean {
  const { role, type, isListed } = ours;
  if (role === 'entry' || role === 'record' || role === 'decision') {
    return contentOf(linesIn(ours)) === contentOf(linesIn(theirs));
  }
  return role !== undefined || type === 'heading' || (isListed && type === 'row') || saidBy(ours) === saidBy(theirs);
}

/** What a block says. For a step, that excludes its checkbox. */
function saidBy({ isListed, type, words, lines }: Block): string {
  return gistOf(isListed && type !== 'row' ? words : contentOf(lines));
}

function mergeChildren(parents: Aligned<Block>, context: Context): Block[] {
  const lists = mapVersions(parents, (parent) => parent?.children ?? []);
  const merged = alignLists(lists, context.matcher).flatMap((from) =>
    mergeBlock(from, context).map((block) => ({ block, from })),
  );
  return layOut(merged, lists, context.lineEnd);
}

function mergeBlock(blocks: Aligned<Block>, context: Context): Block[] {
  const { base, ours, theirs } = blocks;
  if (!ours || !theirs) return remainsOf(blocks, context);
  const side = changedSide(mapVersions(blocks, (block) => block && linesIn(block).join('')));
  if (side) return [{ ours, theirs }[side]];
  // One side has finished the step, and the other has put a different step in its place.
  const [done, open] = ours.isDone ? [ours, theirs] : [theirs, ours];
  if (base?.isDone === false && done.isDone && !open.isDone && open.key !== base.key) return [done, open];
  return [{ ...ours, lines: mergeOwnLines({ base, ours, theirs }, context), children: mergeChildren(blocks, context) }];
}

/** For a block that only one side has. If the other removed it, only what has changed since stays. */
function remainsOf(blocks: Aligned<Block>, context: Context): Block[] {
  const { base } = blocks;
  const kept = blocks.ours ?? blocks.theirs;
  if (!kept || !base) return kept ? [kept] : [];
  if (contentOf(linesIn(kept)) === contentOf(linesIn(base))) return [];
  const children = kept.type === 'heading' ? mergeChildren(blocks, context) : kept.children;
  const isNews = children.length > 0 || contentOf(kept.lines) !== contentOf(base.lines);
  if (!isNews) return [];
  if (!kept.isListed) context.revived.push(kept);
  return [{ ...kept, children }];
}

type Both = Aligned<Block> & Record<Side, Block>;

function mergeOwnLines(blocks: Both, { arbiter, newer }: Context): string[] {
  const { base, ours, theirs } = blocks;
  const lines = base && { base: base.lines, ours: ours.lines, theirs: theirs.lines };
  const byCells = lines && ours.type === 'row' ? mergeCells(lines, finisherOf(blocks)) : undefined;
  if (byCells) return byCells;
  const side = changedSide(
    mapVersions<Block | undefined, string | undefined>(blocks, (block) => block && contentOf(block.lines)),
  );
  if (side) return blocks[side].lines;
  return (
    (lines && mergeLines(lines)) ??
    blocks[prevailingSide(blocks, newer) ?? arbiter.settle({ ours: ours.words, theirs: theirs.words })].lines
  );
}

/** Undefined if both sides have changed one cell, and neither has finished the row's step. */
function mergeCells(lines: Versions<string[]>, finisher: Side | undefined): string[] | undefined {
  const cells = mapVersions(lines, ([row = '']) => splitAtBars(row));
  const merged = cells.base.map((_, index) => {
    const side = changedSide(mapVersions(cells, (row) => row[index]?.trim())) ?? finisher;
    return side && cells[side][index];
  });
  const isWhole = SIDES.every((side) => cells[side].length === merged.length) && !merged.includes(undefined);
  return isWhole ? [merged.join('|')] : undefined;
}

/** Undefined if both sides have changed one line. */
function mergeLines(lines: Versions<string[]>): string[] | undefined {
  // node-diff3 uses lines as object keys, so the space keeps "constructor" from matching an inherited property.
  const { base, ours, theirs } = mapVersions(lines, (own) => own.map((line) => ` ${line}`));
  const regions = diff3Merge(ours, base, theirs);
  if (regions.some(({ conflict }) => conflict?.o.length)) return undefined;
  return regions
    .flatMap(({ ok = [], conflict }) => (conflict ? [...conflict.a, ...conflict.b] : ok))
    .map((line) => line.slice(1));
}

function onlySide({ ours, theirs }: Both, test: (block: Block) => boolean): Side | undefined {
  return test(ours) === test(theirs) ? undefined : test(ours) ? 'ours' : 'theirs';
}

function finisherOf(blocks: Both): Side | undefined {
  return blocks.base?.isDone ? undefined : onlySide(blocks, ({ isDone }) => isDone);
}

/** The side to take although both have changed the block. Undefined if they really disagree. */
function prevailingSide(blocks: Both, newer: Side): Side | undefined {
  const { base, ours, theirs } = blocks;
  // The next handoff writes its status again, but nothing would bring back a person's words.
  if (ours.role === 'status' || theirs.role === 'status') {
    return onlySide(blocks, ({ role }) => role !== 'status') ?? newer;
  }
  if (!base && ours.type === 'heading') return finisherOf(blocks) ?? 'ours';
  // A change to the layout gives way to a change to the words.
  const gist = (block: Block): string =>
    !base || (ours.isDone && theirs.isDone) ? saidBy(block) : gistOf(contentOf(block.lines));
  return (
    finisherOf(blocks) ??
    laterSide({ ours: ours.lines.join(''), theirs: theirs.lines.join('') }) ??
    changedSide(mapVersions<Block | undefined, string | undefined>(blocks, (block) => block && gist(block)))
  );
}
