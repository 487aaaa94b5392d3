import { Module } from '@nestjs/common';
import { WebhookIngressModule } from '../webhook-ingress/webhook-ingress.module.js';
import { MetricsController } from './metrics.controller.js';
import { Metrics } from './metrics.js';
import { Notifier } from './notifier.js';

@Module({ imports: [WebhookIngressModule], controllers: [MetricsController], providers: [Metrics, Notifier] })
export class MonitoringModule {}
