import { Module } from '@nestjs/common';
import { FulfilmentModule } from '../fulfilment/fulfilment.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { PaymentAttemptsModule } from '../payment-attempts/payment-attempts.module.js';
import { ErasureController } from './erasure.controller.js';
import { Erasure } from './erasure.js';
import { EventPruner } from './event-pruner.js';

@Module({
  imports: [FulfilmentModule, OrdersModule, PaymentAttemptsModule],
  controllers: [ErasureController],
  providers: [Erasure, EventPruner],
})
export class RetentionModule {}
