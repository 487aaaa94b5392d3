import { MoneyPath1799000000000 } from './migrations/1799000000000-money-path.js';

export const MIGRATIONS = [MoneyPath1799000000000];
