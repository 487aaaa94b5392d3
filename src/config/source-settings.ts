import { Type } from 'class-transformer';
import { ArrayNotEmpty, IsArray, IsIn, IsNotEmpty, IsNumber, IsOptional, IsPositive, IsString } from 'class-validator';
import { IsHttpUrl } from './is-http-url.js';

export const MODES = ['test', 'live'] as const;
export type Mode = (typeof MODES)[number];

/** What every block under `sources` has. Each provider extends it with its own keys. */
export class SourceSettings {
  @IsString()
  provider!: string;

  /** Any one may match, so that a secret can be rotated. */
  @IsArray()
  @ArrayNotEmpty()
  @IsString({ each: true })
  @IsNotEmpty({ each: true })
  webhookSecrets!: string[];

  @IsOptional()
  @IsHttpUrl()
  apiUrl?: string;

  @Type(() => Number)
  @IsNumber()
  @IsPositive()
  readsPerSecond: number = 10;

  /** References that start otherwise belong to another system on the same account. */
  @IsOptional()
  @IsString()
  @IsNotEmpty()
  referencePrefix?: string;

  @IsIn(['case', 'ignore'])
  unreferenced: 'case' | 'ignore' = 'case';
}
