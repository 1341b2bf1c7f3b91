import { Menu, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Check, ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { become } from '../api/query-client';
import { Dialog } from '../parts/dialog';
import { Notice } from '../parts/marks';
import { seatName, useMe } from '../sign-in/me';

const THEMES = [
  ['auto', 'System'],
  ['light', 'Light'],
  ['dark', 'Dark'],
] as const;

export function AccountMenu(): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  /** With no seat, it signs out. */
  const move = useMutation({
    mutationFn: (seat: Schemas['Seat'] | null) =>
      seat === null
        ? api.DELETE('/admin/v1/sign-in').then(() => null)
        : dataOf(api.PATCH('/admin/v1/me', { body: seat })),
    onSuccess: async (next) => (await navigate('/'), become(next)),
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
              <span className="clip dim small">{seatName(me)}</span>
            </span>
            <ChevronsUpDown size={14} className="dim" aria-hidden style={{ flex: 'none' }} />
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          {me.seats.length > 1 && (
            <>
              <Menu.Label>Act as</Menu.Label>
              {me.seats.map((seat) => (
                <Option
                  key={seatName(seat)}
                  label={seatName(seat)}
                  chosen={seatName(seat) === seatName(me)}
                  choose={() => move.mutate(seat)}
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
          <Menu.Item onClick={() => move.mutate(null)}>Sign out</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {move.error && (
        <Dialog
          title={move.variables === null ? 'You are still signed in' : 'Your role is as it was'}
          onClose={move.reset}
        >
          <Notice tone="bad">{move.error.message}</Notice>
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
