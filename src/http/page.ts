import type { Type as Class } from '@nestjs/common';
import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { IsInt, IsOptional, Matches, Max, Min } from 'class-validator';
import { invalidRequest } from './problem.js';

export class PageQuery {
  @ApiPropertyOptional({ type: 'integer', minimum: 1, maximum: 200, default: 50 })
  @Type(() => Number)
  @IsInt()
  @Min(1)
  @Max(200)
  limit: number = 50;

  @ApiPropertyOptional({ description: 'The `nextCursor` of the previous page.' })
  @IsOptional()
  @Matches(/^[\w-]{1,2000}$/, { message: '$property must be the nextCursor of an earlier page' })
  cursor?: string;
}

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

/** Cuts a page from up to `limit + 1` rows: the extra one only shows that there is more. */
export function pageOf<Item>(rows: Item[], limit: number, cursorAfter: (last: Item) => string): Page<Item> {
  const last = rows[limit - 1];
  return { data: rows.slice(0, limit), nextCursor: rows.length > limit && last ? cursorAfter(last) : null };
}

/** The base of a page's response class, for the OpenAPI document. */
export function PageOf<Item>(item: Class<Item>): Class<Page<Item>> {
  class ItemPage implements Page<Item> {
    @ApiProperty({ type: [item] }) data!: Item[];
    @ApiProperty({ type: String, nullable: true }) nextCursor!: string | null;
  }
  return ItemPage;
}

/** For lists that run from the highest id down: the id that the page starts below. */
export function idInCursor(cursor: string | undefined): number {
  if (cursor === undefined) return Number.MAX_SAFE_INTEGER;
  if (/^\d{1,15}$/.test(cursor)) return Number(cursor);
  throw invalidRequest('cursor must be the nextCursor of an earlier page.');
}
