import { type ArgumentMetadata, Param, type PipeTransform } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { isObject, validateSync } from 'class-validator';
import { isOrderReference } from '../references.js';
import { describeViolations } from '../violations.js';
import { invalidRequest, notFound } from './problem.js';

const MAX_DEPTH = 32;

/** Turns a whole body or query into its class, or refuses it with every fault named. */
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, data: part, metatype }: ArgumentMetadata): unknown {
    if ((type !== 'body' && type !== 'query') || part !== undefined || !metatype) return value;
    value ??= {};
    if (!isObject(value)) throw invalidRequest('The body must be a JSON object.');
    if (isDeeperThan(MAX_DEPTH, value)) throw invalidRequest(`The body is nested more than ${MAX_DEPTH} levels deep.`);

    const input = toInstance(metatype, value);
    const violations = validateSync(input, { whitelist: true, forbidNonWhitelisted: true, stopAtFirstError: true });
    if (violations.length > 0) throw invalidRequest(`${describeViolations(violations).slice(0, 10).join('; ')}.`);
    return input;
  }
}

/** The path's `:reference`. */
export function ReferenceParam(): ParameterDecorator {
  return Param('reference', {
    transform(value: unknown) {
      if (isOrderReference(value)) return value;
      throw invalidRequest('An order reference is 1 to 200 characters, none of them a control character.');
    },
  });
}

/** The path's `:id`, which is of a `what`. */
export function IdParam(what: string): ParameterDecorator {
  return Param('id', {
    transform(value: unknown) {
      if (/^\d{1,15}$/.test(String(value))) return Number(value);
      throw notFound(what);
    },
  });
}

function toInstance(shape: new () => object, value: object): object {
  try {
    return plainToInstance(shape, value);
  } catch {
    // class-transformer takes a nested key named "constructor" for a class.
    throw invalidRequest('The body holds a value of the wrong kind.');
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
}
