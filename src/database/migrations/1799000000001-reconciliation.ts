import type { MigrationInterface } from 'typeorm';

export class Reconciliation1799000000001 implements MigrationInterface {
  up(): Promise<void> {
    return Promise.resolve();
  }

  down(): Promise<void> {
    return Promise.resolve();
  }
}
