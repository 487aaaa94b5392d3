import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { AdminActionsModule } from './admin/actions/admin-actions.module.js';
import { AdminViewsModule } from './admin/views/admin-views.module.js';
import { Clock } from './clock.js';
import { Config } from './config/config.js';
import { ConsoleModule } from './console/console.module.js';
import { openDatabase } from './database/open-database.js';
import { AccessGuard } from './http/access.js';
import { HealthController } from './http/health.controller.js';
import { InputPipe } from './http/input.js';
import { ProblemFilter } from './http/problem.filter.js';
import { ImportModule } from './import/import.module.js';
import { MonitoringModule } from './monitoring/monitoring.module.js';
import { ReconciliationModule } from './reconciliation/reconciliation.module.js';
import { RetentionModule } from './retention/retention.module.js';
import { ReturnPageModule } from './return-page/return-page.module.js';
import { ShopApiModule } from './shop-api/shop-api.module.js';
import { WebhookIngressModule } from './webhook-ingress/webhook-ingress.module.js';
import { WorkModule } from './work/work.module.js';

@Module({
  imports: [
    WebhookIngressModule,
    ShopApiModule,
    ReconciliationModule,
    AdminViewsModule,
    AdminActionsModule,
    ConsoleModule,
    ReturnPageModule,
    MonitoringModule,
    ImportModule,
    RetentionModule,
  ],
  controllers: [HealthController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_PIPE, useClass: InputPipe },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class AppModule {
  static async for(config: Config, clock: Clock, database: DataSourceOptions): Promise<DynamicModule> {
    return {
      module: AppModule,
      global: true,
      imports: [
        TypeOrmModule.forRootAsync({
          useFactory: () => ({ ...database, autoLoadEntities: true, toRetry: () => false }),
          dataSourceFactory: (options = database) => openDatabase(new DataSource(options), config.mode),
        }),
        await WorkModule.for(config),
      ],
      providers: [
        { provide: Config, useValue: config },
        { provide: Clock, useValue: clock },
      ],
      exports: [Config, Clock],
    };
  }
}
