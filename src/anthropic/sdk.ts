// The entry of the bundle that contains the Anthropic SDK. It loads on first use, and returns only plain data.
export { inputSchemaOf } from '../base/json-schema';
export { requestDraft } from './draft-request';
export { describeModel, sendRequest } from './request';
export { fileTools } from './file-tools';
