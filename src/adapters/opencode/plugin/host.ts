// The parts of OpenCode's plugin interface that Baton uses.

export interface Host {
  directory: string;
  client: {
    app: { log(request: { body: { service: string; level: 'error'; message: string } }): Promise<unknown> };
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: SessionInfo }>;
      promptAsync(request: { path: { id: string }; body: object }): Promise<unknown>;
    };
  };
}

export interface Config {
  mcp?: Record<string, object>;
  /** Only Kilo has `threshold_percent`. */
  compaction?: { auto?: boolean; reserved?: number; threshold_percent?: number | null };
}

export interface Model {
  id: string;
  /** A limit that is not known is 0. */
  limit: { context: number; input?: number; output: number };
}

export interface SessionInfo {
  id: string;
  parentID?: string;
  title: string;
  revert?: { messageID: string };
}

export interface UserMessage {
  role: 'user';
  id: string;
  sessionID: string;
  agent: string;
  model: { providerID: string; modelID: string; variant?: string };
}

export interface AssistantMessage {
  role: 'assistant';
  id: string;
  sessionID: string;
  modelID: string;
  /** It is the summary of a compaction. */
  summary?: boolean;
  finish?: string;
  error?: { name: string; data?: { message?: string; statusCode?: number } };
  tokens: { total?: number; input: number; output: number; cache: { read: number; write: number } };
}

export interface ToolState {
  status: 'pending' | 'running' | 'completed' | 'error';
  input: unknown;
  output?: string;
  error?: string;
  metadata?: unknown;
  /** `compacted` is when the output was dropped from the context. */
  time?: { compacted?: number };
}

export type Part = { id: string; sessionID: string; messageID: string } & (
  | { type: 'text'; text: string; synthetic?: boolean; time?: { end?: number } }
  | { type: 'tool'; tool: string; state: ToolState }
  | { type: 'compaction'; auto: boolean; overflow?: boolean }
);

export interface Message {
  info: UserMessage | AssistantMessage;
  parts: Part[];
}

export type Status = { type: 'idle' | 'busy' } | { type: 'retry'; message: string; action?: { reason: string } };

export type HostEvent =
  | { type: 'message.updated'; properties: { info: Message['info'] } }
  | { type: 'message.part.updated'; properties: { part: Part } }
  | { type: 'message.removed'; properties: { sessionID: string } }
  | { type: 'session.updated'; properties: { info: SessionInfo } }
  | { type: 'session.status'; properties: { sessionID: string; status: Status } }
  | { type: 'todo.updated'; properties: { sessionID: string; todos: { content: string; status: string }[] } };

interface InSession {
  sessionID: string;
}

/** The agent waits for each of them, apart from `event`. They answer by changing their last argument. */
export interface Handlers {
  config(config: Config): unknown;
  event(input: { event: HostEvent }): unknown;
  dispose(): unknown;
  'command.execute.before'(input: InSession & { command: string; arguments: string }): unknown;
  'chat.message'(input: InSession, output: { message: UserMessage; parts: Part[] }): unknown;
  'chat.params'(input: InSession & { agent: string; model: Model }): unknown;
  'tool.execute.before'(input: InSession & { tool: string }): unknown;
  'shell.env'(input: Partial<InSession>, output: { env: Record<string, string> }): unknown;
  /** Before each request of a turn, and before a compaction, but not for a title. */
  'experimental.chat.messages.transform'(input: object, output: { messages: Message[] }): unknown;
  'experimental.session.compacting'(input: InSession, output: { context: string[] }): unknown;
}
