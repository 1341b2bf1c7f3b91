export { FakeProvider, type SeenRequest } from './fake-provider';
export type { Stats } from './stats';
