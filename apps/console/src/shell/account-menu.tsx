import { Menu, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Check, ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { switchSession } from '../api/query-client';
import { Dialog } from '../components/dialog';
import { Notice } from '../components/indicators';
import { roleLabel, useMe } from '../sign-in/me';

const THEMES = [
  ['auto', 'System'],
  ['light', 'Light'],
  ['dark', 'Dark'],
] as const;

export function AccountMenu(): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  /** This mutation switches to another role, or signs out if it is given null. */
  const changeSession = useMutation({
    mutationFn: (option: Schemas['Seat'] | null) =>
      option === null
        ? api.DELETE('/admin/v1/sign-in').then(() => null)
        : dataOf(api.PATCH('/admin/v1/me', { body: option })),
    onSuccess: async (next) => (await navigate('/'), switchSession(next)),
  });
  return (
    <>
      <Menu
        position="top-start"
        width={200}
        shadow="md"
        withInitialFocusPlaceholder={false}
        transitionProps={{ duration: 0 }}
      >
        <Menu.Target>
          <UnstyledButton className="account">
            <span>
              <span className="clip strong">{me.name}</span>
              <span className="clip dim small">{roleLabel(me)}</span>
            </span>
            <ChevronsUpDown size={14} className="dim" aria-hidden style={{ flex: 'none' }} />
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          {me.seats.length > 1 && (
            <>
              <Menu.Label>Act as</Menu.Label>
              {me.seats.map((option) => (
                <Option
                  key={roleLabel(option)}
                  label={roleLabel(option)}
                  chosen={roleLabel(option) === roleLabel(me)}
                  choose={() => changeSession.mutate(option)}
                />
              ))}
              <Menu.Divider />
            </>
          )}
          <Menu.Label>Theme</Menu.Label>
          {THEMES.map(([scheme, label]) => (
            <Option key={scheme} label={label} chosen={scheme === colorScheme} choose={() => setColorScheme(scheme)} />
          ))}
          <Menu.Divider />
          <Menu.Item onClick={() => changeSession.mutate(null)}>Sign out</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {changeSession.error && (
        <Dialog
          title={changeSession.variables === null ? 'You are still signed in' : 'Your role was not changed'}
          onClose={changeSession.reset}
        >
          <Notice tone="bad">{changeSession.error.message}</Notice>
        </Dialog>
      )}
    </>
  );
}

function Option({
  label,
  chosen,
  choose,
}: {
  readonly label: string;
  readonly chosen: boolean;
  readonly choose: () => void;
}): ReactNode {
  return (
    <Menu.Item onClick={choose} aria-current={chosen} rightSection={chosen && <Check size={14} aria-hidden />}>
      {label}
    </Menu.Item>
  );
}
