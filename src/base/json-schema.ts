// Only the SDKs' bundles import this, to keep zod's generator out of the code that every command loads. zod reads a
// schema by its fields, so a schema from another bundle works too.
import * as z from 'zod/mini';

/** The fields of an object, such as a tool's arguments. */
export type Shape = Record<string, z.ZodMiniType>;

/** The JSON Schema for a tool's input, without keywords that would only waste an agent's context. */
export function inputSchemaOf(parameters: Shape): { type: 'object'; [keyword: string]: unknown } {
  const { properties, required } = z.toJSONSchema(z.object(parameters));
  return { type: 'object', properties, ...(required && { required }) };
}
