// Replaces the MCP SDK's platform module, whose default schema validator is a third of its bundle. The SDK's small
// validator is enough, since the tools validate their own arguments.
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';
export { default as process } from 'node:process';
