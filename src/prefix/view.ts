// A request as the service sees it when it checks thinking against what came before.
import { arrayAt, at, isRecord, stringAt } from '../base/json';

export interface ContentBlock {
  type: string;
  /** Canonical JSON, which is equal for blocks that the service treats as the same. */
  text: string;
  words: string;
  /** Its place in the request, such as `messages.3.content.0`. */
  path: string;
}

export interface RequestTurn {
  path: string;
  role: string;
  /** Canonical JSON of the fields other than `content`, such as `clear_at`. */
  head: string;
  /** Without thinking, which has rules of its own. */
  blocks: ContentBlock[];
  /** `beside` is the next block of the turn that is not thinking. */
  thinking: (ContentBlock & { beside: string | undefined })[];
}

export interface RequestView {
  system: string;
  tools: { name: string; text: string; isDeferred: boolean }[];
  turns: RequestTurn[];
  referenced: Set<string>;
  effort: string | undefined;
}

export function viewOf(request: unknown): RequestView {
  const referenced = new Set<string>();
  const turns = arrayAt(request, 'messages').map((message, index) => turnOf(message, `messages.${index}`, referenced));
  return {
    system: canonicalJson(blocksOf(at(request, 'system')).map((block) => significant(block, referenced))),
    tools: arrayAt(request, 'tools').map((tool) => ({
      name: stringAt(tool, 'name') ?? stringAt(tool, 'type') ?? '',
      text: canonicalJson(significant(tool, referenced)),
      isDeferred: at(tool, 'defer_loading') === true,
    })),
    turns,
    referenced,
    effort: stringAt(request, 'output_config', 'effort'),
  };
}

/** JSON with its keys in order. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

function turnOf(message: unknown, path: string, referenced: Set<string>): RequestTurn {
  const all = blocksOf(at(message, 'content')).map((block, index) => ({
    type: stringAt(block, 'type') ?? '',
    text: canonicalJson(significant(block, referenced)),
    words: stringAt(block, 'text') ?? '',
    path: `${path}.content.${index}`,
  }));
  const isThinking = ({ type }: ContentBlock): boolean => type === 'thinking' || type === 'redacted_thinking';
  return {
    path,
    role: stringAt(message, 'role') ?? '',
    head: canonicalJson({ ...(isRecord(message) && message), content: undefined, cache_control: undefined }),
    blocks: all.filter((block) => !isThinking(block)),
    thinking: all.flatMap((block, index) =>
      isThinking(block) ? [{ ...block, beside: all.slice(index).find((next) => !isThinking(next))?.text }] : [],
    ),
  };
}

/** A string equals one text block: a client converts it to a block to add `cache_control`. */
function blocksOf(content: unknown): unknown[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : arrayAt(content);
}

/** Removes `cache_control` where the API interprets it. In a tool's input or schema it is data, and stays. */
function significant(block: unknown, referenced: Set<string>): unknown {
  if (!isRecord(block)) return block;
  for (const reference of [block, block.tool]) {
    if (stringAt(reference, 'type') !== 'tool_reference') continue;
    referenced.add(stringAt(reference, 'name') ?? stringAt(reference, 'tool_name') ?? '');
  }
  if (block.type === 'tool_use') referenced.add(stringAt(block, 'name') ?? '');
  const nests = block.type === 'tool_result' || Array.isArray(block.content);
  const content = nests ? blocksOf(block.content).map((part) => significant(part, referenced)) : block.content;
  const source = block.type === 'document' ? significant(block.source, referenced) : block.source;
  return { ...block, content, source, cache_control: undefined };
}
