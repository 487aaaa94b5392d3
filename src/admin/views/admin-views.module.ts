import { Module } from '@nestjs/common';
import { CasesModule } from '../../cases/cases.module.js';
import { PaymentAttemptsModule } from '../../payment-attempts/payment-attempts.module.js';
import { ShopApiModule } from '../../shop-api/shop-api.module.js';
import { SourcesModule } from '../../sources/sources.module.js';
import { WebhookIngressModule } from '../../webhook-ingress/webhook-ingress.module.js';
import { CasesController } from './cases.controller.js';
import { EventsController } from './events.controller.js';
import { MeController } from './me.controller.js';
import { OverviewController } from './overview.controller.js';
import { SearchController } from './search.controller.js';
import { StoryController } from './story.controller.js';

@Module({
  imports: [SourcesModule, CasesModule, PaymentAttemptsModule, ShopApiModule, WebhookIngressModule],
  controllers: [MeController, OverviewController, CasesController, EventsController, SearchController, StoryController],
})
export class AdminViewsModule {}
