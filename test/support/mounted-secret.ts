import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './gateway';

/** A folder that is laid out and updated as the kubelet does it for a Secret's volume. */
export class MountedSecret {
  readonly folder = scratch();
  private version = 0;

  constructor(files: Record<string, string>) {
    this.publish(files);
  }

  reference(name: string) {
    return `\${file:${join(this.folder, name)}}`;
  }

  publish(files: Record<string, string>) {
    const at = (...names: string[]) => join(this.folder, ...names);
    const [previous, next] = [`..${this.version}`, `..${++this.version}`];
    mkdirSync(at(next));
    for (const [name, content] of Object.entries(files)) writeFileSync(at(next, name), content);
    symlinkSync(next, at('..data_tmp'));
    renameSync(at('..data_tmp'), at('..data'));
    for (const name of Object.keys(files)) if (!existsSync(at(name))) symlinkSync(join('..data', name), at(name));
    rmSync(at(previous), { recursive: true, force: true });
  }
}
