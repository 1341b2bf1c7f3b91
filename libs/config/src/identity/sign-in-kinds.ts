import { IsArray, Matches } from 'class-validator';
import { names, type Kind } from '../validation/kinds';

export const webOrigin: Kind = {
  expected: 'an origin such as https://sluice.example.com, with no path',
  rules: [Matches(/^https?:\/\/[^/]+$/)],
  fromText: (value) => (/^https?:\/\/[^/?#@]+\/?$/i.test(value) && URL.canParse(value) ? new URL(value).origin : NaN),
  sensitive: true,
};

/** A list of groups. Only commas separate them, because a group's name can contain spaces. */
export const groupList: Kind = {
  ...names,
  expected: 'groups with commas between them',
  fromText: (value) => value.split(/\s*,\s*/).filter(Boolean),
};

export const teamGroupList: Kind = {
  ...groupList,
  expected: 'pairs such as TEAM=GROUP with commas between them',
  rules: [IsArray(), Matches(/^[\w.@-]{1,64}=\S\P{Cc}*$/u, { each: true })],
};
