// The word with which a table says that a row is done.
import type { Node } from '../outline/node';
import { markOfStatus } from './marks';

/** The sign and the word that start a status, with their emphasis. What follows is about that row alone. */
const LEAD =
  /^(\**)((?:\p{Extended_Pictographic}|[✓☐])\uFE0F?|\[[x ]\])?(\**)( ?)(\**)((?:done|completed?|finished|passing|shipped)\b|已?完成|完了(?:済み?)?|済み?)?/iu;

/** As most finished rows of such a table have it. With none, it is in the manner of the row's own status. */
export function doneStatus(row: Node, column: number, finished: readonly Node[]): string {
  const header = row.table?.header;
  const plainIn = (rows: readonly Node[]): string[] =>
    rows
      .map(({ table }) => table?.cells[column] ?? '')
      .filter((cell) => markOfStatus(cell) === 'done')
      .map(plainOf);
  const own = plainIn(finished.filter(({ table }) => table?.header === header));
  const words = own.length > 0 ? own : plainIn(finished.filter(({ table }) => table?.header.join() === header?.join()));
  const uses = (word: string): number => words.filter((other) => other === word).length;
  return [...new Set(words)].sort((a, b) => uses(b) - uses(a))[0] ?? inMannerOf(row.table?.cells[column] ?? '');
}

function plainOf(cell: string): string {
  const [, outer = '', sign = '', closed = '', space = '', inner = '', word] = LEAD.exec(cell) ?? [];
  if (word === undefined) return outer + sign + outer;
  // Stars that have not closed an emphasis of the sign alone are still open.
  const open = outer && closed ? inner : outer + closed + inner;
  return outer + sign + closed + space + inner + word + open;
}

function inMannerOf(status: string): string {
  const [lead = '', outer = '', sign = '', , space = '', inner = ''] = LEAD.exec(status) ?? [];
  const rest = status.slice(lead.length);
  const tick = sign && (sign.startsWith('[') ? '[x]' : '✅');
  if (markOfStatus(rest) === undefined) return tick || '✅';
  const english = /^[A-Z]{2}/.test(rest) ? 'DONE' : /^[a-z]/.test(rest) ? 'done' : 'Done';
  const word = /^[a-z]/i.test(rest) ? english : /^(?:未着手|作業中)/.test(rest) ? '完了' : '已完成';
  return outer + tick + space + inner + word + inner + outer;
}
