// Which agents have been used in a project.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Connector } from '../../adapters/connector';
import { agentById, CONNECTORS } from '../../adapters/registry';
import type { Session } from '../../context/session';

/** `seen` starts with the agent of the latest session, and ends with those that have only left settings here. */
export function rankConnectors(root: string, sessions: readonly Session[]): { seen: Connector[]; others: Connector[] } {
  const used = sessions.flatMap(({ agent }) => CONNECTORS.filter(({ agents }) => agents.includes(agent)));
  const configured = CONNECTORS.filter(({ agents }) =>
    agents.flatMap((id) => agentById(id).files.own).some((name) => existsSync(path.join(root, name))),
  );
  const seen = [...new Set([...used, ...configured])];
  return { seen, others: CONNECTORS.filter((connector) => !seen.includes(connector)) };
}
