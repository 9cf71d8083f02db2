// A stored record has its messages in English, with their templates beside them so that another process can translate.
import { arrayAt, isRecord } from './json';
import { english, Message, type Text } from './message';

/** A template and its arguments. */
type Packed = string | number | [string, ...Packed[]];
type Template = [path: string[], message: Packed];

/** For `JSON.stringify`: the record, with a `templates` field if it contains a message. */
export function withTemplates(record: object): object {
  const templates: Template[] = [];
  const visit = (value: unknown, path: string[]): void => {
    if (typeof value !== 'object' || value === null) return;
    if (isMessage(value)) templates.push([path, pack(value)]);
    else for (const [key, inner] of Object.entries(value)) if (typeof inner === 'object') visit(inner, [...path, key]);
  };
  visit(record, []);
  return templates.length > 0 ? { ...record, templates } : record;
}

/** Restores the messages of a parsed record, in place. A template that does not match the stored English is ignored. */
export function restoreMessages<T>(record: T): T {
  if (!isRecord(record) || !('templates' in record)) return record;
  for (const entry of arrayAt(record, 'templates').filter((item): item is unknown[] => Array.isArray(item))) {
    const path = [entry[0]].flat().map(String);
    const [key = '', message] = [path.pop(), unpack(entry[1])];
    const owner = path.reduce<unknown>(ownField, record);
    if (ownField(owner, key) === english(message)) Object.assign(owner as object, { [key]: message });
  }
  Reflect.deleteProperty(record, 'templates');
  return record;
}

function ownField(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
}

/** Not `instanceof`: a bundle that wraps a library has a class of its own. */
function isMessage(value: object): value is Message {
  return 'template' in value && 'toJSON' in value;
}

function pack(text: Text | number): Packed {
  return typeof text === 'object' ? [text.template, ...text.args.map(pack)] : text;
}

function unpack(packed: unknown): Text {
  return Array.isArray(packed) ? new Message(String(packed[0]), packed.slice(1).map(unpack)) : String(packed);
}
