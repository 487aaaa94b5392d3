import { Module } from '@nestjs/common';
import { OrdersModule } from '../orders/orders.module.js';
import { PaymentAttemptsModule } from '../payment-attempts/payment-attempts.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { OrderDesk } from './order-desk.js';
import { OrderViews } from './order-views.js';
import { OrdersController } from './orders.controller.js';

@Module({
  imports: [SourcesModule, OrdersModule, PaymentAttemptsModule],
  controllers: [OrdersController],
  providers: [OrderDesk, OrderViews],
  exports: [OrderViews],
})
export class ShopApiModule {}
