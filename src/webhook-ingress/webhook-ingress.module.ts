import { Module } from '@nestjs/common';
import { CasesModule } from '../cases/cases.module.js';
import { PaymentAttemptsModule } from '../payment-attempts/payment-attempts.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { DeliveryCounts } from './delivery-counts.js';
import { EventStore } from './event-store.js';
import { Ingress } from './ingress.js';

@Module({
  imports: [SourcesModule, CasesModule, PaymentAttemptsModule],
  providers: [Ingress, EventStore, DeliveryCounts],
  exports: [Ingress, EventStore, DeliveryCounts],
})
export class WebhookIngressModule {}
