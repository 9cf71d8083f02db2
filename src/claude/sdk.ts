// The entry of the bundle that holds the Anthropic SDK. It loads on first use, and only plain data crosses out of it.
export { inputSchemaOf } from '../base/json-schema';
export { requestDraft } from './draft';
export { describeModel, exchange } from './exchange';
export { fileTools } from './file-tools';
