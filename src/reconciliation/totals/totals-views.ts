import { ApiProperty } from '@nestjs/swagger';
import { Integer, OptionalText } from '../../http/properties.js';

export class Sums {
  @Integer() capturedMinor!: number;
  @Integer() refundedMinor!: number;
  @Integer() chargedBackMinor!: number;
  @Integer('Captured, less refunded and charged back. Fees are not taken off.') netMinor!: number;
}

export class BothSides {
  @ApiProperty({ description: 'From the payments as we last saw them.' }) ours!: Sums;
  @ApiProperty({ description: "From the provider's books, as far as reconciliations have read them." }) provider!: Sums;
  @ApiProperty({ description: 'Ours less the provider’s.' }) difference!: Sums;
}

export class TotalsRow extends BothSides {
  @ApiProperty() source!: string;
  @ApiProperty() currency!: string;
  @ApiProperty({ description: "Whether the provider's books have been read for the whole month." }) complete!: boolean;
  @Integer("The provider's fees in this currency, other systems' payments included.") feesMinor!: number;
  @ApiProperty({ type: BothSides, nullable: true, description: "Other systems' payments, left out of the rest." })
  otherSystems!: BothSides | null;
}

export class Span {
  @ApiProperty() from!: Date;
  @ApiProperty() to!: Date;
}

export class SourceCoverage {
  @ApiProperty() source!: string;
  @ApiProperty() complete!: boolean;
  @ApiProperty({ type: [Span], description: 'The parts of the month that no reconciliation has covered.' })
  unread!: Span[];
}

export class MonthTotals {
  @ApiProperty({ example: '2027-01' }) month!: string;
  @ApiProperty() timeZone!: string;
  @ApiProperty() from!: Date;
  @ApiProperty({ description: 'The first instant of the next month.' }) to!: Date;
  @ApiProperty({ description: 'Which date puts an amount into a month.' }) datedBy!: string;
  @ApiProperty({ type: [TotalsRow], description: 'One per source and currency.' }) data!: TotalsRow[];
  @ApiProperty({ type: [SourceCoverage], description: 'Every source, even one without a row.' })
  sources!: SourceCoverage[];
}

export class PaymentTotals extends BothSides {
  @ApiProperty() providerReference!: string;
  @OptionalText() orderReference!: string | null;
  @ApiProperty() differs!: boolean;
  @ApiProperty({ type: 'integer', nullable: true, description: 'Its difference case, if one is open.' })
  caseId!: number | null;
}
