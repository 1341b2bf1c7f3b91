import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { forbidden, type AuthenticatedRequest, type Principal, type TeamNames } from '@sluice/auth';

/** The caller that the guard let in. */
export const Who = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<AuthenticatedRequest>().caller,
);

/** The name of the team to act on: the one that was asked for, which for a confined caller is always its own. */
export function teamFor({ confinedTo }: Principal, asked: string | undefined): string | undefined {
  if (confinedTo === undefined || (asked ?? confinedTo) === confinedTo) return confinedTo ?? asked;
  throw forbidden('other_team', `This key is confined to the team "${confinedTo}".`, 'team');
}

/** The id of the team that `teamFor` names, for filtering what is stored. */
export async function teamIdFor(
  caller: Principal,
  asked: string | undefined,
  names: TeamNames,
): Promise<string | undefined> {
  const name = teamFor(caller, asked);
  return caller.confinedToId ?? (name === undefined ? undefined : names.idOf(name));
}

/** Whether the caller may see something that is stored under this team's id. */
export function maySee({ confinedToId }: Principal, teamId: string | null | undefined): boolean {
  return confinedToId === undefined || confinedToId === teamId;
}

/** Whether the caller may see the team that has this name now, and its keys in the config. */
export function maySeeNamed({ confinedTo }: Principal, name: string | null | undefined): boolean {
  return confinedTo === undefined || confinedTo === name;
}
