import { useState, type ReactNode } from 'react';
import { SelectField } from '../input/choice-fields';
import { useMe } from '../sign-in/me';

/** Returns the team that a member's calls are charged to, and a field for choosing it if the member has several. */
export function useCallTeam(): [team: string | undefined, field: ReactNode] {
  const { role, user } = useMe();
  const teams = (role === 'member' && user?.teams) || [];
  const [chosen, setTeam] = useState<string>();
  // The member may have left the chosen team since.
  const team = teams.find((name) => name === chosen) ?? teams[0];
  return [team, teams.length > 1 && <SelectField label="Team" data={teams} value={team ?? ''} onChange={setTeam} />];
}
