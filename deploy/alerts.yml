# Prometheus alert rules for Quittance. docs/monitoring.md explains them, and docs/runbook.md says what to do.
# Every process reports the same figures, so each rule takes the maximum over a job's instances.
groups:
  - name: quittance
    rules:
      - alert: QuittanceDown
        expr: absent(quittance_cases)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No instance of Quittance can be scraped. It or its database is down, and no other rule here can fire.

      - alert: QuittancePaidOrderUnfulfilled
        expr: max by (job, target) (quittance_oldest_unfulfilled_order_age_seconds) > 15 * 60
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A paid order has waited {{ $value | humanizeDuration }} for {{ $labels.target }}.

      - alert: QuittanceEventsNotApplied
        expr: max by (job, source) (quittance_oldest_waiting_event_age_seconds) > 10 * 60
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: An event of {{ $labels.source }} has waited {{ $value | humanizeDuration }}. No worker runs, or the provider cannot be read.

      # Strangers' requests are refused too, so refusals matter only while nothing authentic gets through.
      - alert: QuittanceDeliveriesRefused
        expr: |
          max by (job, source) (increase(quittance_deliveries_refused_total{cause!~"signature_missing|not_stored"}[30m])) > 0
          and max by (job, source) (increase(quittance_deliveries_accepted_total[30m])) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Deliveries to {{ $labels.source }} are refused, and none is accepted. Check its secrets and this machine's clock.

      - alert: QuittanceDeliveriesNotStored
        expr: max by (job, source) (increase(quittance_deliveries_refused_total{cause="not_stored"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Deliveries to {{ $labels.source }} were answered 503, since the database was down or too slow.

      # Set this to a little more than the longest gap between your sales.
      - alert: QuittanceSourceSilent
        expr: max by (job, source) (quittance_last_event_age_seconds) > 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: Nothing has come from {{ $labels.source }} for {{ $value | humanizeDuration }}. Check its webhook at the provider, then reconcile.

      - alert: QuittanceNotReconciled
        expr: max by (job, source) (quittance_last_reconciliation_age_seconds) > 2 * 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: No reconciliation of {{ $labels.source }} has been complete for {{ $value | humanizeDuration }}.

      - alert: QuittanceCasesNeedAPerson
        expr: max by (job, reason) (quittance_cases{status="open"}) > 0
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: Cases of {{ $labels.reason }} have been open for four hours, {{ $value }} at present.
