import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { CasesModule } from '../cases/cases.module.js';
import { Caller } from './caller.js';
import { Fulfilment } from './fulfilment.js';
import { Fulfilments } from './fulfilments.js';
import { Targets } from './targets.js';

@Module({
  imports: [TypeOrmModule.forFeature([Fulfilment]), CasesModule],
  providers: [Fulfilments, Targets, Caller],
  exports: [Fulfilments, Targets],
})
export class FulfilmentModule {}
