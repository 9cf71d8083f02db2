// Whether an agent's sessions relay in this project.
import type { AgentId } from '../../adapters/agent';
import { CONNECTORS, RELAY_ROUTES } from '../../adapters/registry';
import type { RelayRoute } from '../../adapters/relay';
import type { Project } from '../../git/project';
import { readGrant } from '../connect/grant';

export function routeOf(agent: AgentId | undefined): RelayRoute | undefined {
  return RELAY_ROUTES.find((route) => route.agent === agent);
}

/** Undefined unless the user has turned the relay on for this agent. */
export async function activeRoute(project: Project, agent: AgentId | undefined): Promise<RelayRoute | undefined> {
  const route = routeOf(agent);
  const connector = route && CONNECTORS.find(({ agents }) => agents.includes(route.agent));
  return connector && (await readGrant(project)).relay.includes(connector.id) ? route : undefined;
}
