// Baton's plugin, which runs inside OpenCode or Kilo. It records their sessions, calls the hook and adds the MCP server.
import { realpathSync } from 'node:fs';
import { messageOf } from '../../../base/errors';
import { stringAt } from '../../../base/json';
import { batonHome } from '../../../base/paths';
import type { AgentId } from '../../agent';
import { serverCommand, TOOL_SECONDS } from '../../common/settings/commands';
import { CALLER_VARIABLE, recordsFolder, sessionVariable } from '../store';
import type { Config, Handlers, Host, HostEvent, SessionInfo } from './host';
import { callerFile, writePrivate } from './record-file';
import { Session, type Place } from './session';
import { windowOf } from './window';

const SERVER = 'baton';

/** A folder and its parent may both be connected, and the agent then loads both files. */
const served = new WeakSet<Host['client']>();

/** The file that Connect writes calls this, so its name and parameters must not change. */
export function start(agent: AgentId, host: Host): Partial<Handlers> {
  // Some versions of Kilo also load the plugins of OpenCode.
  const isBorrowed = agent !== 'kilo' && process.env.KILO_PID === String(process.pid);
  if (isBorrowed || served.has(host.client)) return {};
  served.add(host.client);
  const cwd = realpathSync.native(host.directory);
  return neverFailing(host, handlersFor({ agent, host, cwd, records: recordsFolder(batonHome(), agent, cwd) }));
}

/** An error in a handler would end the agent's turn, so it only goes to the agent's log. */
function neverFailing({ client }: Host, handlers: Handlers): Handlers {
  const guard =
    (handler: (...args: unknown[]) => unknown) =>
    async (...args: unknown[]): Promise<void> => {
      try {
        await handler(...args);
      } catch (error) {
        const body = { service: SERVER, level: 'error', message: messageOf(error) } as const;
        await client.app.log({ body }).catch(() => undefined);
      }
    };
  const entries = Object.entries(handlers) as [string, (...args: unknown[]) => unknown][];
  return { ...handlers, ...Object.fromEntries(entries.map(([name, handler]) => [name, guard(handler)])) };
}

function handlersFor(place: Place): Handlers {
  const { agent, host, records } = place;
  const sessions = new Map<string, Session>();
  const endingTurns = new Set<Promise<void>>();
  let config: Config = {};

  /** Only sessions that work in this process are recorded, and not one that is merely forked or renamed. */
  const follow = (info: SessionInfo, parent?: Session): Session => {
    const session = sessions.get(info.id) ?? new Session(place, info, parent);
    sessions.set(info.id, session);
    return session;
  };
  const open = async (id: string): Promise<Session> => {
    const known = sessions.get(id);
    if (known) return known;
    const { data: info } = await host.client.session.get({ path: { id } });
    if (!info) throw new Error(`There is no session ${id}.`);
    return follow(info, info.parentID ? await open(info.parentID) : undefined);
  };
  const sessionOf = ({ type, properties }: HostEvent): Session | undefined => {
    if (type !== 'session.updated') {
      const id = ['info', 'part'].map((key) => stringAt(properties, key, 'sessionID')).find(Boolean);
      return sessions.get(id ?? stringAt(properties, 'sessionID') ?? '');
    }
    const { info } = properties;
    return info.revert && !info.parentID ? follow(info) : sessions.get(info.id);
  };

  return {
    config(given) {
      config = given;
      const { command, args } = serverCommand(false);
      (config.mcp ??= {})[SERVER] ??= {
        type: 'local',
        command: [command, ...args],
        environment: { [CALLER_VARIABLE]: callerFile(records) },
        timeout: TOOL_SECONDS * 1000,
      };
    },
    async event({ event }) {
      const session = sessionOf(event);
      session?.recorder.add(event);
      if (!session || event.type !== 'session.status' || event.properties.status.type !== 'idle') return;
      const ending = session.afterTurn();
      endingTurns.add(ending);
      await ending.finally(() => endingTurns.delete(ending));
    },
    async dispose() {
      await Promise.allSettled(endingTurns);
      await Promise.all(Array.from(sessions.values(), (session) => session.end()));
    },
    async 'command.execute.before'({ sessionID, command, arguments: words }) {
      (await open(sessionID)).command = `/${command} ${words}`.trim();
    },
    async 'chat.message'({ sessionID }, { message, parts }) {
      (await open(sessionID)).prompted(message, parts);
    },
    'chat.params'({ sessionID, agent: mode, model }) {
      const recorder = sessions.get(sessionID)?.recorder;
      // A title may be written by a smaller model.
      if (!recorder || mode === 'title' || model.id !== recorder.reply?.modelID) return;
      const replyTokens = Number(process.env[`${agent.toUpperCase()}_EXPERIMENTAL_OUTPUT_TOKEN_MAX`]);
      recorder.window = windowOf(model, config, replyTokens);
    },
    'tool.execute.before'({ sessionID, tool }) {
      if (tool.startsWith(`${SERVER}_`)) writePrivate(callerFile(records), sessions.get(sessionID)?.main.id ?? '');
    },
    'shell.env'({ sessionID = '' }, { env }) {
      const session = sessions.get(sessionID);
      // Between turns, a command is one that the user has typed.
      if (session?.isInTurn) env[sessionVariable(agent)] = session.main.id;
    },
    async 'experimental.chat.messages.transform'(_input, { messages }) {
      const id = messages.at(-1)?.info.sessionID;
      if (id) await (await open(id)).beforeRequest(messages);
    },
    async 'experimental.session.compacting'({ sessionID }, { context }) {
      const instruction = await (await open(sessionID)).beforeCompaction();
      if (instruction) context.push(instruction);
    },
  };
}
