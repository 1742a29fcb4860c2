# Unit tests of the chart's alerts, which scripts/alert-check runs. Each alert has a test in which it fires, and
# one in which it must not. A series has a value for each minute, and the clock starts at zero.
rule_files: [../charts/devicegate/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: every replica has gone
    interval: 1m
    input_series:
      - series: 'devicegate_policy_info{pod="a"}'
        values: 1 1 stale
    alert_rule_test:
      - alertname: DevicegateDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No devicegate replica is up. Requests that an enforced rule concerns fail, and the rest go unseen.

  - name: one replica is left
    interval: 1m
    input_series:
      - series: 'devicegate_policy_info{pod="a"}'
        values: 1 1 stale
      - series: 'devicegate_policy_info{pod="b"}'
        values: 1+0x10
    alert_rule_test:
      - alertname: DevicegateDown
        eval_time: 5m
        exp_alerts: []

  - name: calls fail open
    interval: 1m
    input_series:
      - series: 'apiserver_admission_webhook_fail_open_count{name="observed-open.validate.devicegate.io"}'
        values: 0+1x15
    alert_rule_test:
      - alertname: DevicegateCallsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The API server cannot call devicegate. Run `devicegate verify` for the cause.

  - name: calls fail closed
    interval: 1m
    input_series:
      - series: 'apiserver_admission_webhook_rejection_count{name="enforced-closed.validate.devicegate.io", error_type="calling_webhook_error"}'
        values: 0+1x15
    alert_rule_test:
      - alertname: DevicegateCallsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The API server cannot call devicegate. Run `devicegate verify` for the cause.

  - name: requests are denied, and somebody else's webhook is down
    interval: 1m
    input_series:
      - series: 'apiserver_admission_webhook_rejection_count{name="enforced-closed.validate.devicegate.io", error_type="no_error"}'
        values: 0+1x15
      - series: 'apiserver_admission_webhook_fail_open_count{name="validate.example.com"}'
        values: 0+1x15
      - series: 'apiserver_admission_webhook_fail_open_count{name="observed-open.validate.devicegate.io"}'
        values: 3+0x15
    alert_rule_test:
      - alertname: DevicegateCallsFailing
        eval_time: 10m
        exp_alerts: []

  - name: one replica's certificate ends in six days
    interval: 1m
    input_series:
      - series: 'devicegate_certificate_expiry_timestamp_seconds{pod="a"}'
        values: 518400+0x30
      - series: 'devicegate_certificate_expiry_timestamp_seconds{pod="b"}'
        values: 31536000+0x30
    alert_rule_test:
      - alertname: DevicegateCertificateExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: devicegate's certificate expires within a week.

  - name: a certificate ends in eight days, and a replica has none yet
    interval: 1m
    input_series:
      - series: 'devicegate_certificate_expiry_timestamp_seconds{pod="a"}'
        values: 691200+0x30
      - series: 'devicegate_certificate_expiry_timestamp_seconds{pod="b"}'
        values: 0+0x30
    alert_rule_test:
      - alertname: DevicegateCertificateExpiring
        eval_time: 20m
        exp_alerts: []

  - name: a policy stays broken
    interval: 1m
    input_series:
      - series: 'devicegate_reload_failing{source="policy"}'
        values: 1+0x15
      - series: 'devicegate_reload_failing{source="certificate"}'
        values: 0+0x15
    alert_rule_test:
      - alertname: DevicegateReloadFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, source: policy}
            exp_annotations:
              summary: devicegate cannot load its policy and uses the last good one. A replica that restarts may not start.

  - name: a policy has been broken for three minutes
    interval: 1m
    input_series:
      - series: 'devicegate_reload_failing{source="policy"}'
        values: 0+0x6 1+0x3
    alert_rule_test:
      - alertname: DevicegateReloadFailing
        eval_time: 10m
        exp_alerts: []

  - name: one replica's view is ten minutes old
    interval: 1m
    input_series:
      - series: 'devicegate_facts_age_seconds{pod="a"}'
        values: 0+60x15
      - series: 'devicegate_facts_age_seconds{pod="b"}'
        values: 0+0x15
    alert_rule_test:
      - alertname: DevicegateViewStale
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: devicegate judges from a view of the cluster that is over five minutes old.

  - name: an API server has been away for two minutes
    interval: 1m
    input_series:
      - series: 'devicegate_facts_age_seconds{pod="a"}'
        values: 0+60x2
    alert_rule_test:
      - alertname: DevicegateViewStale
        eval_time: 2m
        exp_alerts: []

  - name: namespaces are forbidden
    interval: 1m
    input_series:
      - series: 'devicegate_facts_available{resource="namespaces"}'
        values: 0+0x30
      - series: 'devicegate_facts_available{resource="pods"}'
        values: 1+0x30
    alert_rule_test:
      - alertname: DevicegateFactsMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, resource: namespaces}
            exp_annotations:
              summary: devicegate cannot list namespaces, and its rules go on without them.

  - name: a stock cluster lacks the optional resources
    interval: 1m
    input_series:
      - series: 'devicegate_facts_available{resource="computedomains.resource.nvidia.com"}'
        values: 0+0x30
      - series: 'devicegate_facts_available{resource="devicetaintrules.resource.k8s.io"}'
        values: 0+0x30
      - series: 'devicegate_facts_available{resource="podgroups.scheduling.k8s.io"}'
        values: 0+0x30
      - series: 'devicegate_facts_available{resource="namespaces"}'
        values: 1+0x30
    alert_rule_test:
      - alertname: DevicegateFactsMissing
        eval_time: 20m
        exp_alerts: []
