// What the meter and the conversation both need to know of a record in a Copilot CLI transcript.
import { at, stringAt } from '../../base/json';

/** A subagent's records are in its parent's transcript. */
export function isFromSubagent(record: unknown): boolean {
  return (at(record, 'agentId') ?? at(record, 'data', 'parentToolCallId')) != null;
}

/** The record's type. Undefined for a subagent's record. */
export function kindOf(record: unknown): string | undefined {
  return isFromSubagent(record) ? undefined : stringAt(record, 'type');
}
