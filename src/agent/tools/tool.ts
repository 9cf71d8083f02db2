// A tool that Baton offers to agents, as plain data that any protocol can present.
import type { Line } from '../../base/lines';
import type { Project } from '../../git/project';

interface Kinds {
  text: string;
  texts: string[];
  flag: boolean;
}

export interface Parameter {
  kind: keyof Kinds;
  /** Every word is in the context of every session, so a name that says it all has none. */
  about?: string;
  required?: true;
}

export type Arguments<P extends Record<string, Parameter>> = {
  [Name in keyof P]: Kinds[P[Name]['kind']] | (P[Name] extends { required: true } ? never : undefined);
};

export interface Caller {
  project: Project;
  /** The id of the calling session. Null if it has none that Baton reads; undefined if that cannot be told. */
  session: string | null | undefined;
  /** By this the session's transcript will name the call. */
  callId?: string;
  isInRun: boolean;
  signal: AbortSignal;
}

export interface Tool<P extends Record<string, Parameter> = Record<string, Parameter>> {
  about: string;
  parameters: P;
  readOnly?: true;
  /** The arguments have been checked against the parameters. */
  run(given: Arguments<P>, caller: Caller): Promise<Line[]>;
}

/** Gives `run` the types that the parameters declare. */
export function tool<const P extends Record<string, Parameter>>(definition: Tool<P>): Tool {
  return definition;
}

/** The JSON Schema of a tool's arguments. */
export function schemaOf({ parameters }: Tool): Record<string, unknown> {
  const types = {
    text: { type: 'string' },
    texts: { type: 'array', items: { type: 'string' } },
    flag: { type: 'boolean' },
  };
  const all = Object.entries(parameters);
  const required = all.filter(([, parameter]) => parameter.required).map(([name]) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(
      all.map(([name, { kind, about }]) => [name, { ...types[kind], description: about }]),
    ),
    ...(required.length > 0 && { required }),
  };
}
