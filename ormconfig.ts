import { DataSource } from 'typeorm';
import { dataSourceOptions } from './src/database/data-source.js';

/** For TypeORM's command line. `quittance serve` migrates by itself. */
export default new DataSource(dataSourceOptions(process.env.DATABASE_URL));
