import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Reconciliation1799000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE reconciliations (
        id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        source        text COLLATE "C" NOT NULL,
        kind          text NOT NULL CHECK (kind IN ('changes', 'upload', 'download', 'calendar')),
        status        text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'complete', 'incomplete')),
        stage         text NOT NULL DEFAULT 'waiting',
        requested_by  text,
        scheduled_for timestamptz,
        report_name   text,
        first_payment text COLLATE "C",
        window_from   timestamptz,
        window_to     timestamptz,
        bookmark      jsonb,
        rows_read     integer NOT NULL DEFAULT 0,
        total         integer,
        checked       integer NOT NULL DEFAULT 0,
        differences   integer NOT NULL DEFAULT 0,
        gaps          jsonb NOT NULL DEFAULT '[]',
        bad_rows      jsonb NOT NULL DEFAULT '[]',
        bad_row_count integer NOT NULL DEFAULT 0,
        mended        boolean NOT NULL DEFAULT false,
        failures      integer NOT NULL DEFAULT 0,
        failing_since timestamptz,
        started_at    timestamptz NOT NULL,
        finished_at   timestamptz,
        due_at        timestamptz NOT NULL,
        lease_token   uuid,
        CONSTRAINT one_run_per_scheduled_time UNIQUE (source, scheduled_for),
        CONSTRAINT finished_has_timestamp CHECK ((status = 'running') = (finished_at IS NULL)),
        CONSTRAINT incomplete_has_cause CHECK (status = 'running' OR (status = 'complete') = (gaps = '[]'))
      );
      CREATE INDEX reconciliations_of_source ON reconciliations (source, id);
      CREATE INDEX reconciliations_running ON reconciliations (source, id) WHERE status = 'running';

      -- These two hold a run's working rows, which go when it ends.

      CREATE TABLE walked_payments (
        run_id             bigint,
        provider_reference text COLLATE "C",
        hints              jsonb NOT NULL,
        needs_look         boolean NOT NULL,
        differs            boolean,
        PRIMARY KEY (run_id, provider_reference)
      );
      CREATE INDEX walked_payments_to_look_at ON walked_payments (run_id, provider_reference) WHERE needs_look;

      CREATE TABLE reported_facts (
        run_id             bigint NOT NULL,
        provider_reference text COLLATE "C" NOT NULL,
        facts              json NOT NULL,
        only_confirms      boolean NOT NULL
      );
      CREATE INDEX reported_facts_of_payment ON reported_facts (run_id, provider_reference);

      -- The provider's own books. A line that belongs to no payment has an empty provider_reference.

      CREATE TABLE ledger_lines (
        provider_reference text COLLATE "C",
        source             text COLLATE "C",
        key                text COLLATE "C",
        kind               text CHECK (kind IN ('capture', 'refund', 'chargeback')),
        amount_minor       bigint,
        currency           text,
        fee_minor          bigint,
        fee_currency       text,
        occurred_at        timestamptz NOT NULL,
        CONSTRAINT one_row_per_ledger_line PRIMARY KEY (provider_reference, source, key)
      );
      CREATE INDEX ledger_lines_by_time ON ledger_lines (occurred_at);

      CREATE TABLE covered_spans (
        source    text COLLATE "C" NOT NULL,
        starts_at timestamptz NOT NULL,
        ends_at   timestamptz NOT NULL,
        CONSTRAINT span_has_length CHECK (starts_at < ends_at),
        PRIMARY KEY (source, starts_at, ends_at)
      );

      -- Other systems' payments that only a reconciliation has seen.

      CREATE TABLE foreign_payments (
        provider_reference text COLLATE "C",
        source             text COLLATE "C",
        PRIMARY KEY (provider_reference, source)
      );

      CREATE INDEX attempts_elsewhere ON payment_attempts (source, provider_reference) WHERE elsewhere;
      CREATE INDEX attempts_unsettled ON payment_attempts (source)
        WHERE state IN ('pending', 'authorized') OR refund_pending_minor > 0 OR dispute IN ('inquiry', 'open');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX attempts_elsewhere, attempts_unsettled;
      DROP TABLE reconciliations, walked_payments, reported_facts, ledger_lines, covered_spans, foreign_payments;
    `);
  }
}
