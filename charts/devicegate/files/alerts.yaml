groups:
  - name: devicegate
    rules:
      - alert: DevicegateDown
        expr: absent(devicegate_policy_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No devicegate replica is up. Requests that an enforced rule concerns fail, and the rest go unseen.
      - alert: DevicegateCallsFailing
        expr: |
          sum(rate(apiserver_admission_webhook_fail_open_count{name=~".*[.]devicegate[.]io"}[5m])) > 0
          or sum(rate(apiserver_admission_webhook_rejection_count{name=~".*[.]devicegate[.]io", error_type="calling_webhook_error"}[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The API server cannot call devicegate. Run `devicegate verify` for the cause.
      - alert: DevicegateCertificateExpiring
        expr: min(devicegate_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: devicegate's certificate expires within a week.
      - alert: DevicegateReloadFailing
        expr: max by (source) (devicegate_reload_failing) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: devicegate cannot load its {{ $labels.source }} and uses the last good one. A replica that restarts may not start.
      - alert: DevicegateViewStale
        expr: max(devicegate_facts_age_seconds) > 300
        labels: {severity: warning}
        annotations:
          summary: devicegate judges from a view of the cluster that is over five minutes old.
      - alert: DevicegateFactsMissing
        # A healthy cluster need not serve these three.
        expr: min by (resource) (devicegate_facts_available{resource!~"(computedomains|devicetaintrules|podgroups)[.].*"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: devicegate cannot list {{ $labels.resource }}, and its rules go on without them.
