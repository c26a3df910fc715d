# Every selector has job=~".+", which the chart narrows to its own release.
groups:
  - name: stoa
    rules:
      - alert: StoaDown
        expr: absent(stoa_store_up{job=~".+"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No process of Stoa reports metrics.
          description: Read the processes' logs. One that cannot reach a store, or has the wrong key, stops at its start.
      - alert: StoaApiDown
        expr: max by (job) (stoa_store_up{job=~".+"}) unless max by (job) (stoa_open_streams{job=~".+"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Workers report metrics, but no API process does.
          description: Nobody can use Stoa. Read the API's logs.
      - alert: StoaStoreDown
        expr: min by (job, store) (stoa_store_up{job=~".+"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.store }} does not answer Stoa."
          description: Accepted runs go on when it is back. `stoa doctor` says what it sees.
      - alert: StoaNoWorkers
        expr: max by (job) (stoa_workers{job=~".+"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is alive.
          description: Runs, schedules and deliveries wait until one is. Read the workers' logs.
      - alert: StoaQueueSlow
        expr: max by (job) (stoa_queue_oldest_seconds{job=~".+"}) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Runs wait more than a minute for a worker.
          description: Add workers, or raise STOA_WORKER_CONCURRENCY.
      - alert: StoaRunsFailing
        expr: |
          sum by (job) (increase(stoa_runs_ended_total{job=~".+", outcome="failed"}[15m])) >= 5
          and
          sum by (job) (increase(stoa_runs_ended_total{job=~".+", outcome="failed"}[15m]))
            > 0.2 * sum by (job) (increase(stoa_runs_ended_total{job=~".+"}[15m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of runs fail.
          description: The usual cause is a model's provider. `stoa doctor` asks each one.
      - alert: StoaWorkersLost
        expr: sum by (job) (increase(stoa_takeovers_total{job=~".+"}[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Runs keep being taken over from lost workers.
          description: Workers are being killed, perhaps for their memory, or cannot renew their leases in Postgres.
      - alert: StoaSandboxDown
        expr: stoa_sandbox_up{job=~".+"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The worker at {{ $labels.instance }} has no sandbox.
          description: Its commands are off, or unconfined if STOA_SANDBOX is off. Run `stoa doctor` there.
      - alert: StoaServerErrors
        expr: |
          sum by (job) (increase(stoa_http_requests_total{job=~".+", class="5xx"}[5m])) >= 5
          and
          sum by (job) (increase(stoa_http_requests_total{job=~".+", class="5xx"}[5m]))
            > 0.05 * sum by (job) (increase(stoa_http_requests_total{job=~".+"}[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than one request in twenty gets a server error.
          description: The API logs each with its cause.
      - alert: StoaModelSlow
        expr: |
          histogram_quantile(0.5, sum by (job, model, le) (rate(stoa_first_token_seconds_bucket{job=~".+"}[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Half the replies of {{ $labels.model }} take more than 30 seconds to begin.
          description: Its provider is overloaded, or the prompts are very long.
      - alert: StoaSchedulesLate
        expr: max by (job) (stoa_schedule_lateness_seconds{job=~".+"}) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A schedule is more than two minutes overdue.
          description: Workers fire schedules. Read their logs.
      - alert: StoaDeliveriesPilingUp
        expr: max by (job) (stoa_deliveries_pending{job=~".+"}) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: More than 100 notifications have yet to arrive.
          description: Check the mail server, and that workers may reach its port.
