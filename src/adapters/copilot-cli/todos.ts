// Copilot CLI's task list is a table `todos`, which the model edits in SQL. This follows the usual statements.
import type { SessionEvent } from '../events';

const STATEMENT = /(?:'[^']*'|[^;'])+/g;
const ROW = /\(((?:'[^']*'|[^()'])*)\)/g;
const VALUE = /(?:'[^']*')+|\w+/g;
const CHANGE = /^(?:(?:insert|replace)(?: or \w+)? into|update|delete from) todos\b/i;
const INSERT = /^insert into todos\s*\(([^)]*)\)\s*values([^]*)/i;
const SET_STATUS = /^update todos\s+set\s+status\s*=\s*'(\w+)'[^']*?\swhere\s+id\s*(?:=|in\b)((?:[\s(),]|'[^']*')+)$/i;

/** A change that is not understood makes the list unknown, so that a finished task is never shown as open. */
export function todoEvents(query: string): SessionEvent[] {
  return Array.from(query.match(STATEMENT) ?? [], (statement) => statement.trim())
    .filter((statement) => CHANGE.test(statement))
    .flatMap((statement) => inserted(statement) ?? updated(statement) ?? [{ kind: 'tasks', tasks: [] }]);
}

function inserted(statement: string): SessionEvent[] | undefined {
  const [, names, rows] = INSERT.exec(statement) ?? [];
  if (names === undefined || rows === undefined) return undefined;
  const columns = valuesIn(names.toLowerCase());
  return Array.from(rows.matchAll(ROW), ([, row = '']) => {
    const [id, text, status] = ['id', 'title', 'status'].map((name) => valuesIn(row)[columns.indexOf(name)]);
    return { kind: 'task', id, text, status };
  });
}

function updated(statement: string): SessionEvent[] | undefined {
  const [, status, ids] = SET_STATUS.exec(statement) ?? [];
  return ids === undefined ? undefined : valuesIn(ids).map((id) => ({ kind: 'task', id, text: undefined, status }));
}

function valuesIn(list: string): string[] {
  return Array.from(list.match(VALUE) ?? [], (value) => value.replace(/^'|'$/g, '').replaceAll("''", "'"));
}
