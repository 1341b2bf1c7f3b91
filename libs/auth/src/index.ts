export { ACCESS, Access, type AccessLevel, type AuthenticatedRequest } from './access.guard';
export { AuthModule } from './auth.module';
export { Authenticator } from './authenticator';
export { KeyMatcher, presentedKeys, unauthorised } from './key-matcher';
export { MasterKey } from './master-key';
export { Principal } from './principal';
export { SessionAuthenticator } from './session-authenticator';
export { CurrentPrincipal } from './current-principal';
export { Principals } from './principals';
