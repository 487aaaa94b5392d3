import { CsvError, type Options, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { BadRow, type Header, TableRow } from './table-row.js';

/** One kind of table, recognised by its header. */
export interface Layout<T, Column extends string = string> {
  /** As in "the file is no …". */
  name: string;
  required: readonly Column[];
  optional: readonly Column[];
  /** Null skips the row. A `BadRow`, thrown here or by the row's own methods, becomes that row's problem. */
  read(row: TableRow<Column>): T | null;
}

export interface RowProblem {
  line: number;
  problem: string;
}

/** The file is none of the tables asked for. The message never quotes its contents. */
export class UnreadableTable extends Error {}

const SEPARATORS = [',', ';', '\t', '|'];
const CHUNK_BYTES = 64 * 1024;
const MAX_LINES_TO_HEADER = 50;
const MAX_ROW_BYTES = 256 * 1024;
const MAX_COLUMNS = 1000;

const CSV: Options = {
  bom: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  ltrim: true,
  relax_quotes: true,
  relax_column_count: true,
  skip_empty_lines: true,
  max_record_size: MAX_ROW_BYTES,
  // Separators do not count towards a record's size. Past this many they are text, and do.
  ignore_last_delimiters: MAX_COLUMNS,
};

/** Streams a table as people and spreadsheets save it, a few hundred rows at a time. */
export async function* readTable<T>(
  file: AsyncIterable<Uint8Array | string>,
  layouts: readonly Layout<T>[],
): AsyncGenerator<(T | RowProblem)[]> {
  let body: TableBody<T> | undefined;
  for await (const chunk of evenChunks(file)) {
    body ??= findTable(chunk, layouts);
    const rows = await body.parse(chunk);
    if (rows.length > 0) yield rows;
    if (body.broken) return;
  }
  if (!body) throw new UnreadableTable('The file is empty.');
  const rows = await body.parse(null);
  if (rows.length > 0) yield rows;
}

/** However the bytes arrive, the first chunk holds the header and none holds the whole file. */
async function* evenChunks(file: AsyncIterable<Uint8Array | string>): AsyncGenerator<Buffer> {
  let pieces: Uint8Array[] = [];
  let length = 0;
  for await (const piece of file) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    pieces.push(bytes);
    length += bytes.length;
    if (length < CHUNK_BYTES) continue;
    let rest = Buffer.concat(pieces);
    for (; rest.length >= CHUNK_BYTES; rest = rest.subarray(CHUNK_BYTES)) yield rest.subarray(0, CHUNK_BYTES);
    [pieces, length] = [[rest], rest.length];
  }
  if (length > 0) yield Buffer.concat(pieces);
}

/** The header is the first line that, under some separator, names all that a layout requires. */
function findTable<T>(head: Buffer, layouts: readonly Layout<T>[]): TableBody<T> {
  let nearest = { found: 1, complaint: '' };
  for (const separator of SEPARATORS) {
    for (const { cells, line } of firstLines(head, separator)) {
      const names = cells.map(comparable);
      for (const layout of layouts) {
        const missing = layout.required.filter((column) => !names.includes(comparable(column)));
        if (missing.length === 0) return new TableBody(layout, headerOf(layout, names, separator), line);
        const found = layout.required.length - missing.length;
        if (found <= nearest.found) continue;
        nearest = {
          found,
          complaint: `Line ${line} looks like the header of ${layout.name}, but lacks: ${missing.join(', ')}.`,
        };
      }
    }
  }
  if (head.subarray(0, 4).toString('latin1') === 'PK\x03\x04') {
    throw new UnreadableTable('The file is a workbook or a ZIP archive. Save it as CSV.');
  }
  const expected = layouts.map(({ name, required }) => `${name} (${required.join(', ')})`).join(' or ');
  throw new UnreadableTable(
    nearest.complaint || `None of the first ${MAX_LINES_TO_HEADER} lines is the CSV header of ${expected}.`,
  );
}

function firstLines(head: Buffer, delimiter: string): { cells: string[]; line: number }[] {
  const lines: { cells: string[]; line: number }[] = [];
  parse(head, {
    ...CSV,
    delimiter,
    to_line: MAX_LINES_TO_HEADER,
    skip_records_with_error: true,
    on_record: (cells, info) => void lines.push({ cells, line: info.lines }),
  });
  return lines;
}

function comparable(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_()-]/g, '');
}

function headerOf(layout: Layout<unknown>, names: string[], separator: string): Header {
  const optional = new Set(layout.optional.map(comparable));
  const columns = [...layout.required, ...layout.optional];
  return {
    separator,
    positions: new Map(columns.map((column) => [column, names.indexOf(comparable(column))])),
    minCells: names.findLastIndex((name) => name !== '' && !optional.has(name)) + 1,
    maxCells: names.findLastIndex((name) => name !== '') + 1,
  };
}

class TableBody<T> {
  /** Once a quote is left open, nothing tells where the next row starts. */
  broken = false;
  private readonly parser: Parser;
  private rows: (T | RowProblem)[] = [];
  private lastLine: number;
  private counted = { lines: 0, empty: 0 };

  constructor(
    private readonly layout: Layout<T>,
    private readonly header: Header,
    headerLine: number,
  ) {
    this.lastLine = headerLine;
    this.parser = new Parser({
      ...CSV,
      delimiter: header.separator,
      from_line: headerLine,
      on_record: (cells, info) => {
        if (info.records > 1) this.take(cells, this.lineOf(cells));
        this.counted = { lines: info.lines, empty: info.empty_lines };
        return null;
      },
    });
    // Each write's own callback is given the error.
    this.parser.on('error', () => undefined);
  }

  /** Null ends the file. */
  async parse(chunk: Buffer | null): Promise<(T | RowProblem)[]> {
    const error = await new Promise<Error | null | undefined>((resolve) => {
      if (chunk) this.parser.write(chunk, resolve);
      else this.parser.end(resolve);
    });
    if (error && !(error instanceof CsvError)) throw error;
    if (error) {
      this.broken = true;
      const cause = error.code === 'CSV_MAX_RECORD_SIZE' ? `is over ${MAX_ROW_BYTES / 1024} KiB or leaves` : 'leaves';
      this.rows.push({
        line: this.nextLine(),
        problem: `The row ${cause} a quote open, so the rest of the file was not read.`,
      });
    }
    return this.rows.splice(0);
  }

  private take(cells: string[], line: number): void {
    const filled = cells.findLastIndex((cell) => cell.trim() !== '') + 1;
    if (filled === 0) return;
    try {
      const { minCells, maxCells } = this.header;
      if (cells.length < minCells)
        throw new BadRow(`The row has ${cells.length} cells and the header ${maxCells}. Is it cut off?`);
      if (filled > maxCells)
        throw new BadRow(`The row has ${filled} cells and the header ${maxCells}. Does a value need quotes?`);
      const row = this.layout.read(new TableRow(this.header, cells, line));
      if (row !== null) this.rows.push(row);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      this.rows.push({ line, problem: error.message });
    }
  }

  private nextLine(): number {
    return this.lastLine + 1 + this.parser.info.empty_lines - this.counted.empty;
  }

  /** Where the row starts. The parser's own count is where it ends, and takes a quoted CRLF for two lines. */
  private lineOf(cells: string[]): number {
    const line = this.nextLine();
    const isOneLine = this.parser.info.lines - this.counted.lines === line - this.lastLine;
    this.lastLine = isOneLine ? line : line + cells.join().split(/\r\n?|\n/).length - 1;
    return line;
  }
}
