// Stands in for the MCP SDK's platform module, whose default schema validator is a third of its bundle. The SDK's
// small one serves as well, since the tools check their own arguments.
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';
export { default as process } from 'node:process';
