import { Module } from '@nestjs/common';
import { PaymentAttemptsModule } from '../payment-attempts/payment-attempts.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { ReturnPageController } from './return-page.controller.js';
import { Returns } from './returns.js';

@Module({ imports: [SourcesModule, PaymentAttemptsModule], controllers: [ReturnPageController], providers: [Returns] })
export class ReturnPageModule {}
