import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withParams } from '../address';
import { countOpen } from '../api/queries';
import type { Schemas } from '../api/types';
import { useMe } from '../session/me';
import { counted } from '../words';
import { isRefusing } from './sources';

interface Props {
  groups: Schemas['CaseGroup'][];
  sources: Schemas['SourceActivity'][];
}

/** Is anything wrong, and whose is it? */
export function Verdict({ groups, sources }: Props): ReactNode {
  const { myOwners } = useMe();
  const open = countOpen(groups);
  const owners = new Set(groups.filter(({ status }) => status === 'open').map(({ owner }) => owner));
  const refusing = sources.filter(isRefusing).map(({ name }) => name);

  return (
    <div className={`verdict ${open > 0 || refusing.length > 0 ? 'warn' : 'good'}`}>
      <strong>
        {open > 0 ? `${counted(open, 'case')} ${open === 1 ? 'needs' : 'need'} a person` : 'No case needs a person'}
      </strong>
      {refusing.length > 0 && <span>The latest delivery to {refusing.join(', ')} was refused.</span>}
      <span className="row actions">
        {[...owners].map((owner) => (
          <Link key={owner} className="button" href={withParams('/queue', { owner, status: 'open' })}>
            {owner}
            {myOwners.includes(owner) && ' (you)'}
            <span className="count">{countOpen(groups, [owner]).toLocaleString()}</span>
          </Link>
        ))}
      </span>
    </div>
  );
}
