import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import { query, sql } from '../database/sql.js';
import { Public } from './access.js';
import { HttpProblem } from './problem.js';

class Health {
  @ApiProperty({ enum: ['ok'] }) status!: 'ok';
}

@ApiTags('Health')
@Controller('health')
export class HealthController {
  constructor(private readonly db: DataSource) {}

  @Get('live')
  @Public()
  @ApiOperation({ summary: 'The process answers' })
  @ApiOkResponse({ type: Health })
  live(): Health {
    return { status: 'ok' };
  }

  /** Neither Redis nor a provider is asked: events can be stored without them. */
  @Get('ready')
  @Public()
  @ApiOperation({ summary: 'Events can be stored; 503 if not' })
  @ApiOkResponse({ type: Health })
  async ready(): Promise<Health> {
    const [database] = await query<{ standby: boolean }>(this.db.manager, sql`SELECT pg_is_in_recovery() AS standby`);
    if (database?.standby) throw new HttpProblem(503, 'database_unavailable', 'The database is a read-only standby.');
    return { status: 'ok' };
  }
}
