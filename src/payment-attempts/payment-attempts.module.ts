import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { CasesModule } from '../cases/cases.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { Attempt } from './attempt.js';
import { Attempts } from './attempts.js';
import { LookRecorder } from './look-recorder.js';
import { Looks } from './looks.js';
import { PaymentWriter } from './payment-writer.js';

@Module({
  imports: [TypeOrmModule.forFeature([Attempt]), SourcesModule, CasesModule, OrdersModule],
  providers: [Attempts, Looks, LookRecorder, PaymentWriter],
  exports: [Attempts, Looks],
})
export class PaymentAttemptsModule {}
