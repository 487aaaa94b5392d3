import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Exclude, Transform } from 'class-transformer';
import {
  ArrayUnique,
  IsArray,
  IsIn,
  IsInt,
  IsOptional,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
  ValidateBy,
} from 'class-validator';
import { IsHttpUrl } from '../config/is-http-url.js';
import { isCurrency, MAX_AMOUNT_MINOR } from '../money.js';
import { AMOUNT_BASES, type AmountBasis } from '../orders/order.js';
import { PROVIDER_ID } from '../references.js';

export class OrderRequest {
  @ApiProperty({ type: 'integer', description: 'In ISO 4217 minor units: 4900 for 49.00 EUR, 5000 for 5000 JPY.' })
  @Max(MAX_AMOUNT_MINOR)
  @Min(0)
  @IsInt()
  amountMinor!: number;

  @ApiProperty({ example: 'EUR', description: 'An ISO 4217 code, in either case.' })
  @Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? value.toUpperCase() : value))
  @ValidateBy(
    { name: 'isCurrency', validator: { validate: isCurrency } },
    { message: '$property must be an ISO 4217 code' },
  )
  currency!: string;

  @ApiPropertyOptional({
    enum: AMOUNT_BASES,
    default: 'total',
    description: 'With `subtotal`, coupons, tax and shipping at the checkout raise no alarm.',
  })
  @IsOptional()
  @IsIn(AMOUNT_BASES)
  amountBasis?: AmountBasis | null;

  @ApiPropertyOptional({ type: [String], description: 'By default, all that are configured. Fixed from then on.' })
  @IsOptional()
  @ArrayUnique()
  @IsString({ each: true })
  @IsArray()
  targets?: string[] | null;

  /** Left out here and read from the raw body, since it must reach the target untransformed. */
  @ApiPropertyOptional({
    type: 'object',
    additionalProperties: true,
    description: 'Passed on in each call to the target. Up to 16 KiB.',
  })
  @Exclude()
  data?: unknown;

  @ApiPropertyOptional({ type: String, description: 'Where the return page sends the customer on to.' })
  @IsOptional()
  @Matches(/^[^\p{Cc}\p{Cs}]*$/u, { message: '$property must not hold control characters' })
  @IsHttpUrl()
  @MaxLength(2000)
  continueUrl?: string | null;
}

export class LinkRequest {
  @ApiProperty({ description: 'Its name in the configuration.' })
  @IsString()
  source!: string;

  @ApiProperty({ description: "The provider's id of the payment, or of its checkout." })
  @Matches(PROVIDER_ID, { message: "$property must be the provider's id of the payment" })
  providerReference!: string;
}
