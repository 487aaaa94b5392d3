import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { CasesModule } from '../cases/cases.module.js';
import { FulfilmentModule } from '../fulfilment/fulfilment.module.js';
import { Order, OrderText } from './order.js';
import { Orders } from './orders.js';

@Module({
  imports: [TypeOrmModule.forFeature([Order, OrderText]), CasesModule, FulfilmentModule],
  providers: [Orders],
  exports: [Orders],
})
export class OrdersModule {}
