import type { Type } from '@nestjs/common';

export { usesLitellm } from './detect';

/** All that follows is loaded only by a gateway that uses it. */
export async function loadLitellmModule(): Promise<Type> {
  return (await import('./litellm.module.js')).LitellmModule;
}
