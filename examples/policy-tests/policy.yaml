apiVersion: devicegate.io/v1
kind: Policy
exceptions:
  - {rules: [gpu-max-surge], name: llm, reason: spare GPUs are on loan, expires: 2027-03-01}
