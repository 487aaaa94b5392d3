import { Module } from '@nestjs/common';
import { CasesModule } from '../cases/cases.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { PaymentAttemptsModule } from '../payment-attempts/payment-attempts.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { Importer } from './importer.js';

@Module({ imports: [SourcesModule, CasesModule, OrdersModule, PaymentAttemptsModule], providers: [Importer] })
export class ImportModule {}
