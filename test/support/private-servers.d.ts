interface PrivateServer {
  readonly url: string;
  /** Ends the server without saving. PostgreSQL will recover from its log; Redis will be empty. */
  crash(): Promise<void>;
  /** Starts it again after a crash, on the same port. */
  restart(): Promise<void>;
  /** Ends it for good and deletes its files. The same happens when this process dies. */
  stop(): Promise<void>;
}

/** Its `url` is the superuser's, for the database `postgres`. */
export interface PrivatePostgres extends PrivateServer {
  /** The path of `pg_dump`, `psql` or another program of the server's own version. */
  program(name: string): string;
}

export interface PrivateRedis extends PrivateServer {
  flush(): Promise<void>;
}

/** `settings` are further lines of postgresql.conf. */
export function startPostgres(options?: {
  fsync?: boolean;
  settings?: Record<string, string | number | boolean>;
}): Promise<PrivatePostgres>;

export function startRedis(): Promise<PrivateRedis>;

/** A program's path. If it is missing, root on Debian installs the package, and anyone else is told what to install. */
export function requireProgram(name: string, where: { debianPackage: string; alsoIn?: () => string[] }): string;

export function freePort(): Promise<number>;
