import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiExtraModels, ApiOkResponse, ApiOperation, ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { ApiTags, getSchemaPath, IntersectionType } from '@nestjs/swagger';
import { IsIn, IsOptional, Matches } from 'class-validator';
import type { Response } from 'express';
import { Allow } from '../../http/access.js';
import { PageOf, pageOf, PageQuery } from '../../http/page.js';
import { invalidRequest } from '../../http/problem.js';
import { STAFF_ROLES } from '../../reasons.js';
import { isProviderId, PROVIDER_ID } from '../../references.js';
import { Totals } from './totals.js';
import { totalsAsCsv } from './totals-csv.js';
import { MonthTotals, PaymentTotals } from './totals-views.js';

class MonthQuery {
  @ApiProperty({ example: '2027-01' })
  @Matches(/^2\d{3}-(0[1-9]|1[0-2])$/, { message: '$property must be a month, such as 2027-01' })
  month!: string;
}

class TotalsQuery extends MonthQuery {
  @ApiPropertyOptional({ enum: ['json', 'csv'], description: 'By default, what the Accept header prefers.' })
  @IsOptional()
  @IsIn(['json', 'csv'])
  format?: 'json' | 'csv';
}

class PaymentsQuery extends IntersectionType(MonthQuery, PageQuery) {
  @ApiProperty()
  @Matches(PROVIDER_ID, { message: '$property must be the name of a source' })
  source!: string;

  @ApiProperty({ example: 'EUR' })
  @Matches(/^[A-Za-z]{3}$/, { message: '$property must be a currency code, such as EUR' })
  currency!: string;

  @ApiPropertyOptional({ type: Boolean, description: 'Only payments whose two sides differ.' })
  @IsOptional()
  @IsIn(['true', 'false'])
  differing?: string;

  @ApiPropertyOptional({ type: Boolean, description: "Other systems' payments instead of the shop's." })
  @IsOptional()
  @IsIn(['true', 'false'])
  otherSystems?: string;
}

class PaymentTotalsPage extends PageOf(PaymentTotals) {}

@ApiTags('Totals')
@Controller('v1/admin/totals')
export class TotalsController {
  constructor(private readonly totals: Totals) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: "A month's totals per source and currency, ours beside the provider's" })
  @ApiExtraModels(MonthTotals)
  @ApiOkResponse({
    content: {
      'application/json': { schema: { $ref: getSchemaPath(MonthTotals) } },
      'text/csv': { schema: { type: 'string' } },
    },
  })
  async month(
    @Query() { month, format }: TotalsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<MonthTotals | string> {
    const totals = await this.totals.ofMonth(month);
    if ((format ?? response.req.accepts('json', 'csv')) !== 'csv') return totals;
    response.attachment(`quittance-totals-${month}.csv`);
    return totalsAsCsv(totals);
  }

  @Get('payments')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'List the payments behind a row of the totals' })
  @ApiOkResponse({ type: PaymentTotalsPage })
  async payments(@Query() request: PaymentsQuery): Promise<PaymentTotalsPage> {
    const { month, source, currency, differing, otherSystems, limit, cursor } = request;
    const after = Buffer.from(cursor ?? '', 'base64url').toString();
    if (cursor && !isProviderId(after)) throw invalidRequest('cursor must be the nextCursor of an earlier page.');

    const selection = {
      month,
      source,
      currency: currency.toUpperCase(),
      differing: differing === 'true',
      otherSystems: otherSystems === 'true',
    };
    const payments = await this.totals.payments(selection, after, limit + 1);
    return pageOf(payments, limit, ({ providerReference }) => Buffer.from(providerReference).toString('base64url'));
  }
}
