// Only the SDKs' bundles import this: anywhere else zod's generator would join the code that every command loads.
// zod reads a schema by its fields, so one that another bundle made can be passed in.
import * as z from 'zod/mini';

/** The fields of an object, such as a tool's arguments. */
export type Shape = Record<string, z.ZodMiniType>;

/** Without the keywords that would only take room in an agent's context. */
export function inputSchemaOf(parameters: Shape): { type: 'object'; [keyword: string]: unknown } {
  const { properties, required } = z.toJSONSchema(z.object(parameters));
  return { type: 'object', properties, ...(required && { required }) };
}
