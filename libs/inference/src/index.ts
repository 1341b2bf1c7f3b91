export { InferenceModule } from './inference.module';
export { HandedCalls } from './handed-calls';
export { OpenExchanges } from './open-exchanges';
export { refuseConnection, refuseRequest } from './refusals';
export { Adapters, type Adapted, type Adapter } from './adapters';
export type { Exchange } from './exchange';

export { checkPermission, mayUse } from './permission';
export { OwnCalls } from './stages/own-calls';
export type { Scan } from './work';
export { MAX_TAGS, MAX_TAG_LENGTH, MAX_USER_LENGTH, decoded as decodedHeader } from './attribution';
export { headerText } from './headers';
