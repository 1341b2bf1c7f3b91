import type { Type } from '@nestjs/common';

/** Imports the code lazily, so that it is loaded only when SCIM is configured. */
export async function loadScimModule(): Promise<Type> {
  return (await import('./scim.module.js')).ScimModule;
}
