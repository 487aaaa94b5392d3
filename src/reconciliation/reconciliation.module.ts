import { Module } from '@nestjs/common';
import { CasesModule } from '../cases/cases.module.js';
import { PaymentAttemptsModule } from '../payment-attempts/payment-attempts.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { Differences } from './differences/differences.js';
import { RechecksController } from './differences/rechecks.controller.js';
import { Rechecks } from './differences/rechecks.js';
import { ReconciliationsController } from './reconciliations.controller.js';
import { Reconciliations } from './reconciliations.js';
import { ChangeWalk } from './runs/change-walk.js';
import { ReportCalendar } from './runs/report-calendar.js';
import { ReportComparison } from './runs/report-comparison.js';
import { ReportIntake } from './runs/report-intake.js';
import { RunEndings } from './runs/run-endings.js';
import { RunWorker } from './runs/run-worker.js';
import { Schedule } from './schedule.js';
import { TotalsController } from './totals/totals.controller.js';
import { Totals } from './totals/totals.js';

@Module({
  imports: [SourcesModule, CasesModule, PaymentAttemptsModule],
  controllers: [ReconciliationsController, RechecksController, TotalsController],
  providers: [
    Reconciliations,
    Schedule,
    RunWorker,
    ChangeWalk,
    ReportIntake,
    ReportComparison,
    ReportCalendar,
    RunEndings,
    Differences,
    Rechecks,
    Totals,
  ],
  exports: [Reconciliations],
})
export class ReconciliationModule {}
