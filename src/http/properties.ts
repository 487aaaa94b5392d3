import { ApiProperty } from '@nestjs/swagger';

// For the OpenAPI document, where reflection cannot tell the type.

export function Integer(description?: string): PropertyDecorator {
  return ApiProperty({ type: 'integer', description });
}

export function OptionalText(description?: string): PropertyDecorator {
  return ApiProperty({ type: String, nullable: true, description });
}

export function OptionalInstant(description?: string): PropertyDecorator {
  return ApiProperty({ type: Date, nullable: true, description });
}
