// Spaces and numbers a merged list of blocks as its versions did.
import { ORDINAL } from '../outline/node';
import type { Aligned } from './align';
import type { Block } from './blocks';
import { SIDES, type Side, type Versions } from './versions';

/** A merged block, and the blocks that it was made from. */
export interface Merged {
  block: Block;
  from: Aligned<Block>;
}

export function layOut(merged: readonly Merged[], lists: Versions<readonly Block[]>, lineEnd: string): Block[] {
  const places = new Map<Block, Place>();
  for (const list of Object.values(lists)) {
    for (const [index, block] of list.entries()) places.set(block, { list, index });
  }
  const blocks = merged.map((own, index) => ({ ...own.block, gap: gapOf(own, merged[index - 1], places, lineEnd) }));
  const styles = numberingsIn(Object.values(lists));
  for (const run of numberedRuns(blocks)) {
    const sources = merged
      .slice(blocks.indexOf(run[0]))
      .slice(0, run.length)
      .flatMap(({ from }) => Object.values(from));
    renumber(
      run,
      sources.flatMap((source) => (source && styles.get(source)) ?? []),
    );
  }
  return blocks;
}

interface Place {
  list: readonly Block[];
  index: number;
}

function gapOf(
  { block, from }: Merged,
  above: Merged | undefined,
  places: Map<Block, Place>,
  lineEnd: string,
): string[] {
  const neighbour = (own: Block | undefined, step: number): Block | undefined => {
    const place = own && places.get(own);
    return place?.list[place.index + step];
  };
  const hasSameNeighbour = (side: Side): boolean => {
    const before = neighbour(from[side], -1);
    return from[side] !== undefined && (above ? before !== undefined && before === above.from[side] : !before);
  };
  const gaps = SIDES.filter(hasSameNeighbour).map((side) => from[side]?.gap ?? []);
  const known = gaps.find((gap) => gap.join('') !== from.base?.gap.join('')) ?? gaps[0];
  if (known) return known;
  const own = from.ours ?? from.theirs ?? block;
  if (!above) return places.get(own)?.list[0]?.gap ?? block.gap;
  const isAlike = (other: Block | undefined): boolean => other?.type === above.block.type;
  if (isAlike(neighbour(own, -1))) return own.gap;
  const below = neighbour(own, 1);
  if (below && isAlike(own) && isAlike(below)) return below.gap;
  const isInList = isAlike(own) && (own.type === 'item' || own.type === 'row');
  return isInList || own.type === 'row' ? [] : neighbour(own, -1) && own.gap.length > 0 ? own.gap : [lineEnd];
}

function ordinalOf({ lines }: Block): number {
  return Number(ORDINAL.exec(lines[0] ?? '')?.[2]);
}

function numberedRuns(blocks: readonly Block[]): [Block, ...Block[]][] {
  const runs: [Block, ...Block[]][] = [];
  for (const [index, block] of blocks.entries()) {
    if (Number.isNaN(ordinalOf(block))) continue;
    const run = runs.at(-1);
    if (run && run.at(-1) === blocks[index - 1] && run[0].type === block.type) run.push(block);
    else runs.push([block]);
  }
  return runs;
}

interface Numbering {
  lowest: number;
  /** Undefined for a single item. 0 for "1, 1, 1", which is a style, and for "12, 15, 31", which are ids. */
  step: number | undefined;
}

function numberingsIn(lists: readonly (readonly Block[])[]): Map<Block, Numbering> {
  return new Map(
    lists.flatMap(numberedRuns).flatMap((run) => {
      const numbers = run.map(ordinalOf);
      const countsBy = (step: number): boolean => numbers.every((number, at) => number - at * step === numbers[0]);
      const style = { lowest: Math.min(...numbers), step: run.length < 2 ? undefined : ([1, -1].find(countsBy) ?? 0) };
      return run.map((block) => [block, style] as const);
    }),
  );
}

function renumber(run: readonly Block[], styles: readonly Numbering[]): void {
  const steps = new Set(styles.flatMap(({ step }) => step ?? []));
  const collides = new Set(run.map(ordinalOf)).size < run.length;
  const [step = Number(collides)] = steps;
  if (steps.size > 1 || step === 0) return;
  const lowest = Math.min(...styles.map((style) => style.lowest));
  // A column of higher numbers names something else, such as pull requests.
  if (run[0]?.type === 'row' && lowest > 1) return;
  for (const [index, block] of (step > 0 ? run : run.toReversed()).entries()) {
    const [first = '', ...rest] = block.lines;
    block.lines = [first.replace(ORDINAL, (_, lead: string) => lead + String(lowest + index)), ...rest];
  }
}
