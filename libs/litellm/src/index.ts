import type { Type } from '@nestjs/common';
import type { ImportOptions } from './import/import-data';

export { usesLitellm } from './detect';

/** All that follows is loaded only by a gateway that uses it. */
export async function loadLitellmModule(): Promise<Type> {
  return (await import('./litellm.module.js')).LitellmModule;
}

export async function importLitellmData(options: ImportOptions): Promise<void> {
  return (await import('./import/import-data.js')).importData(options);
}
