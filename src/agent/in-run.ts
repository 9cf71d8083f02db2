/** A run sets this for its agent, whose hooks, MCP server and shell inherit it. */
export const RUN_VARIABLE = 'BATON_RUN';

export function isInRun(): boolean {
  return Boolean(process.env[RUN_VARIABLE]);
}
