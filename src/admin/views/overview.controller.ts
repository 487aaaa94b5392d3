import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { DateTime } from 'luxon';
import { DataSource } from 'typeorm';
import { Clock } from '../../clock.js';
import { Config } from '../../config/config.js';
import { query, sql } from '../../database/sql.js';
import { CALL_STATUSES, type CallStatus } from '../../fulfilment/fulfilment.js';
import { Allow } from '../../http/access.js';
import { Integer, OptionalInstant } from '../../http/properties.js';
import { STAFF_ROLES } from '../../reasons.js';
import { type DeliveryCount, DeliveryCounts, UNKNOWN_SOURCE } from '../../webhook-ingress/delivery-counts.js';

const DAYS_SHOWN = 14;

class DayFigures {
  @ApiProperty({ format: 'date', description: 'In the configured time zone.' }) date!: string;
  @Integer('Orders that were paid on that day.') paid!: number;
  @Integer('Orders that were fulfilled on that day, at any target.') fulfilled!: number;
}

class WaitingOrder {
  @ApiProperty() orderReference!: string;
  @ApiProperty() target!: string;
  @ApiProperty({ enum: CALL_STATUSES }) status!: CallStatus;
  @ApiProperty() owedSince!: Date;
}

class RefusalCount {
  @ApiProperty({ description: 'The `code` that the sender was given.' }) cause!: string;
  @Integer('Since the database was created.') count!: number;
  @ApiProperty() lastAt!: Date;
}

class SourceActivity {
  @ApiProperty() name!: string;
  @OptionalInstant('When it last delivered something authentic.') lastEventAt!: Date | null;
  @Integer('Deliveries, since the database was created.') accepted!: number;
  @ApiProperty({ type: [RefusalCount] }) refusals!: RefusalCount[];
}

class Overview {
  @ApiProperty({ description: "The service's time, to measure ages against." }) now!: Date;
  @ApiProperty() today!: DayFigures;
  @ApiProperty({ type: [DayFigures], description: `The last ${DAYS_SHOWN} days, ending with today.` })
  days!: DayFigures[];
  @ApiProperty({ type: WaitingOrder, nullable: true, description: 'Paid, and unfulfilled for longest.' })
  oldestWaiting!: WaitingOrder | null;
  @ApiProperty({ type: [SourceActivity] }) sources!: SourceActivity[];
  @ApiProperty({ type: [RefusalCount], description: 'Deliveries to a name that is not configured.' })
  unknownSourceRefusals!: RefusalCount[];
}

@ApiTags('Overview')
@Controller('v1/admin/overview')
export class OverviewController {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly deliveries: DeliveryCounts,
  ) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Recent days, the longest wait and the deliveries of each source' })
  @ApiOkResponse({ type: Overview })
  async read(): Promise<Overview> {
    const now = this.clock.now();
    const [days, oldestWaiting, counts] = await Promise.all([
      this.daysUpTo(now),
      this.oldestWaiting(),
      this.deliveries.all(),
    ]);
    return {
      now,
      today: days.at(-1) as DayFigures,
      days,
      oldestWaiting,
      sources: [...this.config.sources.keys()].map((name) => activityOf(name, counts)),
      unknownSourceRefusals: activityOf(UNKNOWN_SOURCE, counts).refusals,
    };
  }

  private daysUpTo(now: Date): Promise<DayFigures[]> {
    const days = Array.from({ length: DAYS_SHOWN }, (_, ago) => {
      const day = DateTime.fromJSDate(now, { zone: this.config.timeZone }).minus({ days: ago });
      return { date: day.toISODate(), starts: day.startOf('day'), ends: day.plus({ days: 1 }).startOf('day') };
    });
    return query(
      this.db.manager,
      sql`SELECT date,
            (SELECT count(*) FROM orders WHERE paid_at >= starts AND paid_at < ends) AS paid,
            (SELECT count(DISTINCT order_reference) FROM fulfilments WHERE fulfilled_at >= starts AND fulfilled_at < ends) AS fulfilled
          FROM json_to_recordset(${JSON.stringify(days)}) AS (date text, starts timestamptz, ends timestamptz)
          ORDER BY starts`,
    );
  }

  private async oldestWaiting(): Promise<WaitingOrder | null> {
    const [oldest] = await query<WaitingOrder>(
      this.db.manager,
      sql`SELECT order_reference, target, status, owed_since FROM fulfilments
          WHERE status IN ('pending', 'unknown', 'failed') AND action = 'fulfil' AND demand = 'owed'
          ORDER BY owed_since LIMIT 1`,
    );
    return oldest ?? null;
  }
}

function activityOf(name: string, counts: DeliveryCount[]): SourceActivity {
  const own = counts.filter(({ source }) => source === name);
  const accepted = own.find(({ outcome }) => outcome === 'accepted');
  return {
    name,
    lastEventAt: accepted?.lastAt ?? null,
    accepted: accepted?.count ?? 0,
    refusals: own
      .filter((each) => each !== accepted)
      .map(({ outcome, count, lastAt }) => ({ cause: outcome, count, lastAt })),
  };
}
