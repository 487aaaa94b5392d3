import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Case } from './case.js';
import { Cases } from './cases.js';

@Module({ imports: [TypeOrmModule.forFeature([Case])], providers: [Cases], exports: [Cases] })
export class CasesModule {}
