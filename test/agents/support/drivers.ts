// How each agent's model calls tools, and how full its window is at 60%.
export interface Driver {
  /** Tokens just below and just past 60% of the agent's window. */
  below: number;
  past: number;
  shell(command: string): { name: string; input: object | string };
  tool(name: string, input: object): { name: string; input: object | string };
}

export const DRIVERS: Record<'claude' | 'codex', Driver> = {
  claude: {
    below: 236_000,
    past: 242_000,
    shell: (command) => ({ name: 'Bash', input: { command } }),
    tool: (name, input) => ({ name: `mcp__baton__${name}`, input }),
  },
  codex: {
    below: 157_000,
    past: 161_000,
    shell: (cmd) => ({ name: 'exec', input: `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)` }),
    tool: (name, input) => ({ name: 'exec', input: `text(await tools.mcp__baton__${name}(${JSON.stringify(input)}))` }),
  },
};

/** Shell text that succeeds if an agent's transcript has a match. Claude Code's shell has a `grep` of its own. */
export function inTranscript(pattern: string) {
  return `command grep -qrs "${pattern}" ~/.claude/projects ~/.codex/sessions`;
}

/** Shell text that waits until the agent has written the reply with this many tokens to its transcript. */
export function untilTranscribed(tokens: number) {
  // The transcript holds this command too, which the pattern does not match.
  return `until ${inTranscript(`tokens[^a-z]:${tokens}[,}]`)}; do sleep 0.05; done`;
}
