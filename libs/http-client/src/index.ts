export { createAgent } from './agent';
export { basicAuthorization } from './basic-authorization';
export { LARGE_BODY, type RequestLoss, type ResponseHandler } from './connection-pool';
export { ProxyRefusedError } from './connector';
export { OutOfReachError, type Reach } from './reach';
export { Transport } from './transport';
export { WebSocketDialer, WebSocketRefusedError } from './web-socket-dialer';
export { contextTrusting, tlsTrusting } from './trusted-cas';
export { sigV4Signer, type SigV4Signer } from './sigv4';
