import { startPostgres, startRedis } from './private-servers.js';

/** Jest's global set-up. Its teardown shares this `globalThis`; the tests see only the environment. */
export default async function startServers() {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  globalThis.privateServers = [postgres, redis];
  process.env.TEST_POSTGRES_URL = postgres.url;
  process.env.TEST_REDIS_URL = redis.url;
}
