// Replaces the MCP SDK's platform module, whose default schema validator is a third of its bundle.
export { default as process } from 'node:process';

/** The SDK needs one only for elicitation and `fromJsonSchema`. Baton uses neither: its tools validate their arguments. */
export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error('No JSON Schema validator is bundled.');
  }
}
