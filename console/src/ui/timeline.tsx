import type { ReactNode } from 'react';
import type { Schemas } from '../api/types';
import { useMe } from '../session/me';
import { withoutCodes } from '../words';
import { Empty } from './loaded';
import { formatTime, Time } from './time';

type Entry = Schemas['HistoryEntry'];

export function Timeline({ history, historyTruncated }: { history: Entry[]; historyTruncated: boolean }): ReactNode {
  const { timeZone } = useMe();
  if (history.length === 0) return <Empty title="Nothing has happened yet" />;

  const days = new Map<string, Entry[]>();
  for (const entry of history) {
    const day = formatTime(entry.at, 'day', timeZone);
    days.set(day, [...(days.get(day) ?? []), entry]);
  }
  return (
    <div className="timeline">
      {historyTruncated && <p className="muted">Only the latest {history.length} entries are shown.</p>}
      {[...days].map(([day, entries]) => (
        <div key={day}>
          <p className="day">{day}</p>
          <ol>
            {entries.map((entry, index) => (
              <Line key={index} {...entry} />
            ))}
          </ol>
        </div>
      ))}
    </div>
  );
}

function Line({ at, kind, message, actor, note }: Entry): ReactNode {
  return (
    <li data-kind={kind}>
      <Time at={at} as="clock" />
      <div>
        {kind === 'case' || kind === 'note' ? withoutCodes(message) : message}
        {actor && <span className="actor">{actor}</span>}
        {note && <blockquote>{note}</blockquote>}
      </div>
    </li>
  );
}
