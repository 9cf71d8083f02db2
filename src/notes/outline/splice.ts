// Line edits that leave every other byte of the text alone.
import { lineEndOf, splitLines } from '../../base/text';
import { isProperHeading, type Node, type Outline } from './node';

/** Replaces `count` lines from line `at`. Keeps the file's line ends, including a missing final newline. */
export function spliceLines(text: string, at: number, count: number, added: readonly string[]): string {
  const lines = splitLines(text);
  const end = lineEndOf(text);
  const [before, after] = [lines.slice(0, at).join(''), lines.slice(at + count).join('')];
  const middle = added.map((line) => line + end).join('');
  if (after || !text || /[\r\n]$/.test(text)) return before + middle + after;
  return (before && !/[\r\n]$/.test(before) ? before + end + middle : before + middle).replace(/(?:\r\n?|\n)$/, '');
}

/** Inserts a block before line `at`, with a blank line on each side that lacks one. */
export function insertBlock(text: string, { lines }: Outline, at: number, block: readonly string[]): string {
  const gap = (line: string | undefined): string[] => (line?.trim() ? [''] : []);
  return spliceLines(text, at, 0, [...gap(lines[at - 1]), ...block, ...gap(lines[at])]);
}

/** Inserts a block beside a node, with the separator that the file uses: a rule, a blank line or nothing. */
export function insertBeside(
  text: string,
  outline: Outline,
  node: Node,
  side: 'before' | 'after',
  block: readonly string[],
  neighbour: Node | undefined,
): string {
  const [upper, lower] = neighbour && neighbour.first < node.first ? [neighbour, node] : [node, neighbour];
  const between = lower ? outline.lines.slice(upper.end + 1, lower.first) : undefined;
  const at = side === 'before' ? node.first : endAboveFooter(outline, node) + 1;
  if (!between?.every((line) => /^[-*=_─═ ]*$/.test(line))) {
    return node.type === 'heading' ? insertBlock(text, outline, at, block) : spliceLines(text, at, 0, block);
  }
  return spliceLines(text, at, 0, side === 'before' ? [...block, ...between] : [...between, ...block]);
}

/** The node's last line, excluding a footer below a rule, which belongs to the file. */
function endAboveFooter({ lines }: Outline, { children, end }: Node): number {
  const [above, footer] = children.slice(-2);
  const isFooter =
    above &&
    footer?.type === 'text' &&
    footer.end === end &&
    lines.slice(above.end + 1, footer.first).some((line) => line.trim());
  return isFooter ? above.end : end;
}

/** Formats `raw` like `node`, with the same hashes, frame, underline or list marker. */
export function restyle({ lines }: Outline, node: Node, raw: string): string[] {
  if (node.type !== 'heading') return [(node.marker || ' '.repeat(node.indent)) + raw];
  const own = lines.slice(node.first, node.last + 1);
  const titled = own.findIndex((line) => line.includes(node.raw));
  return own.flatMap((line, index) => {
    // Drop a banner's subtitle, which describes the old entry.
    if (index !== titled) return /[\p{L}\p{N}]/u.test(line) ? [] : [line];
    const isBoxed = /[║│]\s*$/.test(line);
    return [line.replace(node.raw, () => (isBoxed ? raw.padEnd(node.raw.length) : raw))];
  });
}

/** Replaces a node's own lines with each of `raws`, formatted like the node. Its children stay. */
export function rewriteNode(text: string, outline: Outline, node: Node, ...raws: string[]): string {
  const lines = raws.flatMap((raw) => restyle(outline, node, raw));
  return spliceLines(text, node.first, node.last - node.first + 1, lines);
}

/** Formats a heading or label in the style of `model`. */
export function headingLike(outline: Outline, model: Node, label: string): string[] {
  const old = model.field?.label ?? model.raw.replace(/^\W*\*\*|\*\*.*$/g, '');
  if (/^【.*】$/.test(model.raw)) return restyle(outline, model, `【${label}】`);
  const cased = /\p{Lu}{3}/u.test(old) && !/\p{Ll}/u.test(old) ? label.toUpperCase() : label;
  const frame =
    model.field && !isProperHeading(model) ? model.field.lead.trimEnd() : model.raw.includes('**') ? `**${old}**` : old;
  const raw = frame.replace(/^[^\p{L}\p{N}*_]+/u, '').replace(old.replace(/^[^\p{L}\p{N}]+/u, ''), () => cased);
  return restyle(outline, model, raw);
}

/** A blank line if `heading` has one below it, else nothing. */
export function gapUnder({ lines }: Outline, heading: Node): string[] {
  return lines[heading.last + 1]?.trim() ? [] : [''];
}
