import { MoneyPath1799000000000 } from './migrations/1799000000000-money-path.js';
import { Reconciliation1799000000001 } from './migrations/1799000000001-reconciliation.js';

export const MIGRATIONS = [MoneyPath1799000000000, Reconciliation1799000000001];
