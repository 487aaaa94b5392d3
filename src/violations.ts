import type { ValidationError } from 'class-validator';

/** One sentence per violation, each starting with the whole path of its key. */
export function describeViolations(violations: ValidationError[], parent = ''): string[] {
  return violations.flatMap(({ property, constraints = {}, children = [] }) => {
    const key = parent ? `${parent}.${property}` : property;
    const own = Object.entries(constraints).map(([rule, message]) => {
      if (rule === 'whitelistValidation') return `${key} is not a known key`;
      return message.startsWith(property) ? key + message.slice(property.length) : `${key}: ${message}`;
    });
    return [...own, ...describeViolations(children, key)];
  });
}
