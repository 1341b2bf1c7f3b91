import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { Empty } from '../parts/states';

/** The values of a switch in a URL. */
export const SWITCH = ['1', 'true', '0', 'false'];

export function isOn(value: string | undefined): boolean {
  return value === '1' || value === 'true';
}

/** These filter nothing: the sign-in page's own parameter, and those that mail and chat programs add to links. */
const NOT_A_FILTER = /^(?:sign_in_error|utm_\w+)$/;

interface Props {
  /** Every parameter that the page reads. */
  readonly names: readonly string[];
  /** The allowed values of those that the admin API does not check. */
  readonly choices?: Readonly<Record<string, readonly string[]>>;
  /** A fault that the page has found itself. */
  readonly problem?: string;
  readonly children: ReactNode;
}

/** Why a filter in the URL would not be applied, if any would not. */
export function useUrlProblem(names: Props['names'], choices: Props['choices'] = {}): string | undefined {
  const params = new URLSearchParams(useLocation().search);
  const faults = [...params].flatMap(([name, given]) => {
    const value = given.trim();
    if (value === '' || NOT_A_FILTER.test(name)) return [];
    if (!names.includes(name)) return `This page has no filter "${name.slice(0, 40)}". It has ${names.join(', ')}.`;
    if (params.get(name) !== given) return `The filter "${name}" is given twice, and takes one value.`;
    const allowed = choices[name];
    return allowed?.includes(value) === false
      ? `"${name}" must be one of ${allowed.join(', ')}, not "${value.slice(0, 40)}".`
      : [];
  });
  return faults[0];
}

/** Shows an error in place of its children if the URL asks for a filter that would not be applied. */
export function UrlCheck({ names, choices, problem, children }: Props): ReactNode {
  const { pathname } = useLocation();
  const fault = useUrlProblem(names, choices) ?? problem;
  if (fault === undefined) return children;
  const clear = (
    <Button component={Link} to={pathname} variant="default">
      Clear the filters
    </Button>
  );
  return (
    <div role="alert">
      <Empty title="This filter cannot be applied" action={clear}>
        {fault}
      </Empty>
    </div>
  );
}
