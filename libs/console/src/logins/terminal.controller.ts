import { Body, Controller, Header, HttpCode, Post, UsePipes } from '@nestjs/common';
import { InputPipe } from '@sluice/admin';
import { Access, LoginTokens } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ModelPattern } from '@sluice/core';
import { LoginRedemption, LoginSecret, type LoginToken, type RedeemedLogin } from './login.dto';
import { Logins, toLoginView } from './logins';

/** The routes of `sluice login`, `sluice token` and `sluice logout`. Each has its credential in the body. */
@Controller('admin/v1/terminal')
@UsePipes(InputPipe)
export class TerminalController {
  constructor(
    private readonly logins: Logins,
    private readonly tokens: LoginTokens,
    private readonly catalog: Catalog,
  ) {}

  /** Exchange the code of an approved login for its secret */
  @Post('login')
  @Access('open')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async login(@Body() { code, verifier }: LoginRedemption): Promise<RedeemedLogin> {
    const { secret, row } = await this.logins.redeem(code, verifier);
    const { principal } = await this.tokens.issue(secret);
    const granted = principal.accounts.flatMap(({ policy }) => policy.models ?? []);
    const models = this.catalog.current.models.flatMap(({ name, aliases, groups }) => {
      // Of a wildcard model, the login may use only the names that its policies list.
      const names = [name, ...aliases, ...granted.filter((grant) => new ModelPattern(name).match(grant) !== undefined)];
      return names.filter((one) => principal.mayUse([one, name], groups));
    });
    return { ...toLoginView(row), secret, models: [...new Set(models)] };
  }

  /** Exchange a login's secret for a short-lived token */
  @Post('token')
  @Access('open')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async token(@Body() { secret }: LoginSecret): Promise<LoginToken> {
    const { token, expiresAt } = await this.tokens.issue(secret);
    return { token, expires_at: new Date(expiresAt).toISOString() };
  }

  /** End the login that has this secret, if there is one */
  @Post('logout')
  @Access('open')
  @HttpCode(204)
  async logout(@Body() { secret }: LoginSecret): Promise<void> {
    const row = (await this.tokens.findBySecret(secret))?.row;
    if (row?.ended_at === null) await this.logins.end(`login:${row.user_id}`, row);
  }
}
