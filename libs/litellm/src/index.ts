import type { Type } from '@nestjs/common';
import type { Environment } from '@sluice/config';
import type { Written } from './config/written';

export { LITELLM_FORMAT, usesLitellm } from './detect';

/** All that follows is loaded only by a gateway that uses it. */
export async function loadLitellmModule(): Promise<Type> {
  return (await import('./litellm.module.js')).LitellmModule;
}

export async function importConfig(path: string, environment: Environment): Promise<Written> {
  return (await import('./config/written.js')).written(path, environment);
}
