import { Body, Controller, Get, HttpCode, Post, Put, Res } from '@nestjs/common';
import { ApiBody, ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { isObject } from 'class-validator';
import type { Response } from 'express';
import { DataSource } from 'typeorm';
import { Config } from '../config/config.js';
import { Allow, type Caller, SignedIn } from '../http/access.js';
import { ReferenceParam } from '../http/input.js';
import { HttpProblem, invalidRequest, notFound } from '../http/problem.js';
import { STAFF_ROLES } from '../reasons.js';
import { OrderDesk } from './order-desk.js';
import { LinkRequest, OrderRequest } from './order-requests.js';
import { OrderView } from './order-view.js';
import { OrderViews } from './order-views.js';

const MAX_DATA_BYTES = 16 * 1024;

@ApiTags('Orders')
@Controller('v1/orders/:reference')
export class OrdersController {
  constructor(
    private readonly db: DataSource,
    private readonly config: Config,
    private readonly desk: OrderDesk,
    private readonly views: OrderViews,
  ) {}

  @Put()
  @Allow('shop')
  @ApiOperation({ summary: 'Register an order, before or after its payment' })
  @ApiBody({ type: OrderRequest })
  @ApiCreatedResponse({ type: OrderView, description: 'New' })
  @ApiOkResponse({ type: OrderView, description: 'Repeated, or changed while unpaid' })
  async register(
    @ReferenceParam() reference: string,
    @Body() { amountMinor, currency, amountBasis, targets, continueUrl }: OrderRequest,
    @Body('data') data: unknown,
    @SignedIn() caller: Caller,
    @Res({ passthrough: true }) response: Response,
  ): Promise<OrderView | undefined> {
    const unknownTarget = targets?.find((target) => !this.config.targets.has(target));
    if (unknownTarget !== undefined) throw invalidRequest(`targets names "${unknownTarget}", which is not configured.`);

    const { outcome, order } = await this.desk.register(
      {
        reference,
        amountMinor,
        currency,
        amountBasis: amountBasis ?? 'total',
        targets: targets ?? undefined,
        data: asText(data),
        continueUrl: continueUrl ?? null,
      },
      caller.name,
    );
    if (outcome === 'targets_fixed')
      throw new HttpProblem(409, outcome, "An order's targets are fixed when it is first registered.");
    if (outcome === 'order_has_payment') {
      throw new HttpProblem(
        409,
        outcome,
        'The order has a payment, so it can no longer be changed. Register a new one.',
      );
    }
    response.status(outcome === 'created' ? 201 : 200);
    return order;
  }

  @Get()
  @Allow('shop', ...STAFF_ROLES)
  @ApiOperation({ summary: "Read an order's money and fulfilments" })
  @ApiOkResponse({ type: OrderView })
  async read(@ReferenceParam() reference: string): Promise<OrderView> {
    const order = (await this.views.of(this.db.manager, [reference])).get(reference);
    if (!order) throw notFound('order');
    return order;
  }

  @Post('attempts')
  @HttpCode(200)
  @Allow('shop')
  @ApiOperation({ summary: 'Link a payment that does not name the order itself' })
  @ApiOkResponse({ type: OrderView })
  async link(
    @ReferenceParam() reference: string,
    @Body() { source, providerReference }: LinkRequest,
    @SignedIn() caller: Caller,
  ): Promise<OrderView> {
    if (!this.config.sources.has(source)) throw invalidRequest('source must be the name of a configured source.');
    const outcome = await this.desk.link(
      { source, providerReference, orderReference: reference },
      { name: caller.name },
    );
    if (outcome === 'payment_bound')
      throw new HttpProblem(409, outcome, 'The payment already belongs to another order.');
    return this.read(reference);
  }

  @Post('cancel')
  @HttpCode(200)
  @Allow('shop')
  @ApiOperation({ summary: 'Cancel an order, so that nothing more is fulfilled' })
  @ApiOkResponse({ type: OrderView })
  async cancel(@ReferenceParam() reference: string, @SignedIn() caller: Caller): Promise<OrderView> {
    await this.desk.cancel(reference, { name: caller.name });
    return this.read(reference);
  }
}

function asText(data: unknown): string | null {
  if (data === undefined || data === null) return null;
  if (!isObject(data)) throw invalidRequest('data must be an object.');
  const text = JSON.stringify(data, refuseIfRounded);
  if (Buffer.byteLength(text) > MAX_DATA_BYTES) throw invalidRequest('data must be at most 16 KiB as JSON.');
  return text;
}

/** Parsing has already rounded such a number. If it is an account's id, the target would serve another account. */
function refuseIfRounded(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw invalidRequest('data holds a number too large to be passed on exactly. Write it as a string.');
  }
  return value;
}
