import { Module } from '@nestjs/common';
import { CasesModule } from '../../cases/cases.module.js';
import { FulfilmentModule } from '../../fulfilment/fulfilment.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { PaymentAttemptsModule } from '../../payment-attempts/payment-attempts.module.js';
import { ReconciliationModule } from '../../reconciliation/reconciliation.module.js';
import { SourcesModule } from '../../sources/sources.module.js';
import { WebhookIngressModule } from '../../webhook-ingress/webhook-ingress.module.js';
import { BulkRetries } from './bulk-retries.js';
import { CaseActionsController } from './case-actions.controller.js';
import { EventRetriesController } from './event-retries.controller.js';
import { FulfilmentRetry } from './fulfilment-retry.js';
import { Resolutions } from './resolutions.js';
import { RetriesController } from './retries.controller.js';
import { Retries } from './retries.js';

@Module({
  imports: [
    ReconciliationModule,
    SourcesModule,
    CasesModule,
    FulfilmentModule,
    OrdersModule,
    PaymentAttemptsModule,
    WebhookIngressModule,
  ],
  controllers: [RetriesController, EventRetriesController, CaseActionsController],
  providers: [Retries, FulfilmentRetry, BulkRetries, Resolutions],
})
export class AdminActionsModule {}
