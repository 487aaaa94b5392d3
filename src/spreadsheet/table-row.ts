import { readAmount } from './read-amount.js';
import { readWallClock } from './read-wall-clock.js';

/** Why one row cannot be used, as a sentence. The rest of the file is still read. */
export class BadRow extends Error {}

export interface Header {
  separator: string;
  /** -1 for an optional column that the file lacks. */
  positions: Map<string, number>;
  minCells: number;
  maxCells: number;
}

/** A row's cells by column name. Each method gives the value or throws a `BadRow` that names column and cause. */
export class TableRow<Column extends string = string> {
  constructor(
    private readonly header: Header,
    private readonly cells: string[],
    readonly line: number,
  ) {}

  /** Trimmed, and empty if the file lacks the column. */
  text(column: Column): string {
    const position = this.header.positions.get(column) ?? -1;
    return position < 0 ? '' : (this.cells[position]?.trim() ?? '');
  }

  /** Text that must have survived letter for letter. */
  identifier(column: Column): string {
    const text = this.text(column);
    if (/^\d(?:[.,]\d+)?E\+\d+$/i.test(text)) {
      throw this.bad(column, 'was rounded by a spreadsheet. Use the original file, or format the column as text');
    }
    if (text.includes('\uFFFD')) throw this.bad(column, 'is not UTF-8. Save the file as "CSV UTF-8"');
    return text;
  }

  /** An upper-case code of three letters. */
  currency(column: Column): string {
    const code = this.text(column).toUpperCase();
    if (!/^[A-Z]{3}$/.test(code)) throw this.bad(column, 'is not a currency code');
    return code;
  }

  /** A decimal in major units, as signed minor units. Null if the cell is empty. */
  amountMinor(column: Column, currency: string, { round = false } = {}): number | null {
    const text = this.text(column);
    return text === '' ? null : this.valueOf(column, readAmount(text, currency, this.header.separator, round));
  }

  /** A date and time without a zone, as the milliseconds that it would be in UTC. */
  wallClock(column: Column): number {
    return this.valueOf(column, readWallClock(this.text(column)));
  }

  /** Quotes the value only if it is figures: a column out of place may hold a name or an address. */
  bad(column: Column, complaint: string): BadRow {
    const text = this.text(column);
    if (text === '') return new BadRow(`${column} is empty.`);
    const isFigures = /^[\d .,:/+E-]{1,24}$/.test(text) && !/\d{12}/.test(text);
    return new BadRow(`${column} ${isFigures ? `"${text}" ` : ''}${complaint}.`);
  }

  private valueOf(column: Column, reading: number | string): number {
    if (typeof reading === 'string') throw this.bad(column, reading);
    return reading;
  }
}
