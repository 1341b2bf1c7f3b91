import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { Empty } from '../components/states';

/** The allowed values of a boolean URL parameter. */
export const BOOLEAN_VALUES = ['1', 'true', '0', 'false'];

export function isOn(value: string | undefined): boolean {
  return value === '1' || value === 'true';
}

/**
 * Parameters that are not filters: the sign-in page's error, and the tracking parameters that mail and chat programs
 * add to links.
 */
const NOT_A_FILTER = /^(?:sign_in_error|utm_\w+)$/;

interface Props {
  /** The names of all the parameters that the page reads. */
  readonly names: readonly string[];
  /** The allowed values of each parameter that the admin API does not validate. */
  readonly choices?: Readonly<Record<string, readonly string[]>>;
  /** An error that the page itself has found in its parameters. */
  readonly problem?: string;
  readonly children: ReactNode;
}

/** Returns the reason that a filter in the URL cannot be applied, or undefined if all of them can. */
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

/** Renders its children, or an error if the URL has a filter that cannot be applied. */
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
