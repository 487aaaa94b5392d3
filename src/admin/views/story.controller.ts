import { Controller, Get } from '@nestjs/common';
import {
  ApiExtraModels,
  ApiOkResponse,
  ApiOperation,
  ApiProperty,
  ApiTags,
  IntersectionType,
  PickType,
  refs,
} from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { query, sql } from '../../database/sql.js';
import { Allow } from '../../http/access.js';
import { ReferenceParam } from '../../http/input.js';
import { HttpProblem } from '../../http/problem.js';
import { Attempts } from '../../payment-attempts/attempts.js';
import { STAFF_ROLES } from '../../reasons.js';
import { OrderView } from '../../shop-api/order-view.js';
import { OrderViews } from '../../shop-api/order-views.js';
import { CaseView, caseView } from './case-view.js';
import { Timeline, timelineOfOrder } from './timeline.js';

const MAX_CASES = 200;

class Story extends Timeline {
  @ApiProperty({ type: [CaseView], description: `Unclosed ones first, then newest first; ${MAX_CASES} at most.` })
  cases!: CaseView[];
}

class OrderStory extends IntersectionType(OrderView, Story) {
  @ApiProperty({ type: Boolean, enum: [true] }) registered!: true;
}

/** Of a reference that payments name, and that the shop has not registered. */
class UnregisteredStory extends IntersectionType(PickType(OrderView, ['reference', 'attempts']), Story) {
  @ApiProperty({ type: Boolean, enum: [false] }) registered!: false;
}

@ApiTags('Search')
@Controller('v1/admin/orders/:reference')
export class StoryController {
  constructor(
    private readonly db: DataSource,
    private readonly orders: OrderViews,
    private readonly attempts: Attempts,
  ) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: "An order's whole story, even if only its payments are known" })
  @ApiExtraModels(OrderStory, UnregisteredStory)
  @ApiOkResponse({ schema: { oneOf: refs(OrderStory, UnregisteredStory) } })
  async read(@ReferenceParam() reference: string): Promise<OrderStory | UnregisteredStory> {
    // One snapshot, so that the history ends on the state shown beside it.
    return this.db.transaction('REPEATABLE READ', async (tx) => {
      const order = (await this.orders.of(tx, [reference])).get(reference);
      const cases = await query<Case>(
        tx,
        sql`SELECT * FROM cases WHERE order_reference = ${reference} ORDER BY status = 'closed', id DESC LIMIT ${MAX_CASES}`,
      );
      const story = { cases: cases.map(caseView), ...(await timelineOfOrder(tx, reference)) };
      if (order) return { ...order, registered: true, ...story };

      if (story.history.length === 0) {
        throw new HttpProblem(
          404,
          'order_not_found',
          "The shop has not registered this reference, and no payment that we know of names it. Search for its beginning, or for the provider's id of the payment.",
        );
      }
      const attempts = this.orders.attemptViews(await this.attempts.ofOrders(tx, [reference]));
      return { reference, attempts, registered: false, ...story };
    });
  }
}
