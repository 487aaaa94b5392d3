import type { Key, ReactNode } from 'react';
import type { Pages } from '../api/queries';
import { Loaded } from './loaded';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** `wide` takes the room that is left, `number` aligns right, and `action` has no visible title. */
  kind?: 'wide' | 'number' | 'action';
}

interface Props<Row> {
  columns: Column<Row>[];
  keyOf: (row: Row) => Key;
  empty?: ReactNode;
}

/** On a phone each row becomes a block, whose cells are labelled from `data-title`. */
export function Table<Row>({ rows, columns, keyOf, empty }: Props<Row> & { rows: Row[] }): ReactNode {
  if (rows.length === 0) return empty;
  return (
    <table className="list">
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} className={kind}>
              <span className={kind === 'action' ? 'unseen' : undefined}>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, cell, kind }) => (
              <td key={title} className={kind} data-title={title}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function PagedTable<Row>({ pages, ...table }: Props<Row> & { pages: Pages<Row> }): ReactNode {
  return (
    <>
      <Loaded query={pages}>{(rows) => <Table rows={rows} {...table} />}</Loaded>
      {pages.hasNextPage && (
        <button className="more" onClick={() => void pages.fetchNextPage()}>
          {pages.isFetchingNextPage ? 'Loading…' : 'Show more'}
        </button>
      )}
    </>
  );
}
