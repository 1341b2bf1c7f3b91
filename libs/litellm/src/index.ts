import type { Type } from '@nestjs/common';
import type { Environment } from '@sluice/config';
import type { ImportedConfig } from './config/for-import';
import type { ImportOptions } from './import/import-data';

export { LITELLM_FORMAT, usesLitellm } from './detect';

// The functions below import their code lazily, so that it is loaded only when it is used.

export async function loadLitellmModule(): Promise<Type> {
  return (await import('./litellm.module.js')).LitellmModule;
}

export async function importLitellmConfig(
  path: string,
  environment: Environment,
  keepsNames: boolean,
): Promise<ImportedConfig> {
  return (await import('./config/for-import.js')).importConfig(path, environment, keepsNames);
}

export async function importLitellmData(options: ImportOptions): Promise<void> {
  return (await import('./import/import-data.js')).importData(options);
}
