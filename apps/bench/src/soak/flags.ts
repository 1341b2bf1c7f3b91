export interface SoakFlags {
  readonly phases: readonly string[];
  readonly workers: number;
  readonly sharedStores: boolean;
  readonly kills: number;
  readonly seconds: number;
  readonly rate: number;
  readonly seed: number;
  readonly overloadSeconds: number;
  readonly memoryMib: number;
  readonly bodyMib: number;
  readonly bodies: number;
  readonly streams: number;
  readonly streamsMib: number;
  readonly preload: string | undefined;
}
