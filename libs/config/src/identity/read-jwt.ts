import { teamNameOf } from '@sluice/core';
import { checkEntryName } from '../validation/problems';
import { TEAM_NAME, type JwtConfig } from './access';
import { joinCertificates, readCertificates } from '../network/certificates';
import type { NetworkContext } from '../network/network-context';
import { proxyFor } from '../network/proxy';
import type { Declared } from '../accounts/read-accounts';
import { httpUrl, mapping, names, oneOf, text } from '../validation/kinds';
import { Field, readSection, type RawMap } from '../validation/section';

export class JwtSection {
  @Field(text, 'required') issuer!: string;
  @Field(names, 'required') audience!: readonly string[];
  @Field(httpUrl) jwksUrl: string | undefined;
  @Field(text) jwksFile: string | undefined;
  @Field(text) tokenFile: string | undefined;
  @Field(text) caFile: string | undefined;
  @Field(names) claim: readonly string[] = ['sub'];
  @Field(mapping) teams: RawMap | undefined;
  @Field(oneOf(['subject', 'email'])) user: JwtConfig['user'];
}

export function readJwt(
  { name, raw, path, report }: Declared,
  { environment, sharedCa }: NetworkContext,
): JwtConfig | undefined {
  checkEntryName(name, path, report);
  const section = readSection(JwtSection, raw, path, report);
  if (section === undefined) return undefined;
  const { issuer, audience, claim, jwksUrl: url, jwksFile: file, tokenFile, user } = section;
  const where = file === undefined ? (url ?? issuer) : undefined;
  const isUrl = where !== undefined && /^https?:\/\//.test(where) && URL.canParse(where);
  if (url !== undefined && file !== undefined) report([...path, 'jwks_file'], 'cannot be used together with jwks_url');
  if (where !== undefined && !isUrl)
    report([...path, 'jwks_url'], 'missing; it is needed when the issuer is not a URL');
  for (const key of ['audience', 'claim'] as const) if (section[key].length === 0) report([...path, key], 'is empty');

  if (section.teams === undefined && user === undefined)
    report([...path, 'teams'], 'missing; expected teams, user or both');

  const mapped = [...(section.teams ?? [])].flatMap(([team, given]) => {
    const at = [...path, 'teams', team];
    const patterns: unknown[] = [given].flat();
    if (!TEAM_NAME.test(teamNameOf(team))) report(at, "expected a team's name");
    if (patterns.every((pattern) => typeof pattern === 'string' && pattern !== ''))
      return { team, patterns: patterns as string[] };
    report(at, 'expected the values of the claim that belong to this team');
    return [];
  });
  const ca = joinCertificates(
    [sharedCa, readCertificates(section.caFile, (problem) => report([...path, 'ca_file'], problem))],
    environment,
  );
  const proxy = isUrl ? proxyFor(new URL(where), environment) : undefined;
  return { name, keys: { issuer, url, file, tokenFile, ca, proxy }, audience, claim, teams: mapped, user };
}
