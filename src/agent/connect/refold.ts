// An entry can spread a one-line object or array of the user's over several lines. Disconnect puts it back as it was.
import { findNodeAtLocation, getNodePath, type Node } from 'jsonc-parser';
import { arrayAt, numberAt, stringAt, tryParse } from '../../base/json';
import { endOf, foldedText, sourceOf, valueOf } from '../../base/json-layout';
import { parseJsonc } from '../../base/jsonc';

/** A record for each container that only `text` has spread, inner ones first. It holds none of their content. */
export function foldRecords(file: string, old: string, text: string): string[] {
  const root = parseJsonc(file, text);
  return containersIn(parseJsonc(file, old)).flatMap((node) => {
    const before = sourceOf(old, node);
    const padding = /^\s*/.exec(before.slice(1))?.[0] ?? '';
    const at = getNodePath(node);
    const now = findNodeAtLocation(root, at);
    const after = now ? sourceOf(text, now) : before;
    const isSpread = node.children?.length ? !before.includes('\n') && /^.\r?\n/.test(after) : padding !== '';
    return isSpread && after !== before && foldedText(old, node, padding) === before
      ? [JSON.stringify({ at, padding, length: before.length })]
      : [];
  });
}

/** One that has grown since stays spread, as its line might be too long. */
export function refolded(file: string, spread: string, records: readonly string[]): string {
  return records.map(tryParse).reduce<string>((text, record) => {
    const padding = stringAt(record, 'padding');
    const path = arrayAt(record, 'at').filter((key) => typeof key === 'string' || typeof key === 'number');
    const node = padding === undefined ? undefined : findNodeAtLocation(parseJsonc(file, text), path);
    const folded = node?.children && foldedText(text, node, padding ?? '');
    return node && folded && folded.length <= (numberAt(record, 'length') ?? 0)
      ? text.slice(0, node.offset) + folded + text.slice(endOf(node))
      : text;
  }, spread);
}

function containersIn(node: Node): Node[] {
  return node.children ? [...node.children.flatMap((child) => containersIn(valueOf(child))), node] : [];
}
