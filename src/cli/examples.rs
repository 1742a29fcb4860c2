//! The text that ends each command's `--help`.

pub const OVERVIEW: &str = "\
To start, run `devicegate audit` on a cluster, or `devicegate check FOLDER` on manifests. Neither changes anything.

Exit codes:
  0  All is well.
  1  An object would be denied, a test has failed, or an export is out of date.
  2  The command could not do its job.";

pub const AUDIT: &str = "\
It only reads the cluster, unless you pass --write-reports.

Examples:
  devicegate audit
  devicegate audit --namespace ml
  devicegate audit --output html > audit.html";

pub const MIGRATE: &str = "\
With a snapshot under --given, it leaves the workloads that could never get their devices in that cluster.
The exit code is 1 if it had to leave a workload as it is.

Examples:
  devicegate migrate --to claim manifests/ --given cluster.yaml --diff
  devicegate migrate --to class manifests/ > classes.yaml";

pub const CHECK: &str = "\
Give it a whole folder, because judging a workload can need its namespace, templates and quotas.

Examples:
  devicegate check manifests/
  devicegate check manifests/ --given cluster.yaml --fail-on warn
  devicegate check . --render --baseline .devicegate-baseline.yaml";

pub const FIX: &str = "\
It upgrades old DRA objects to v1, sets maxSurge: 0, and corrects seLinuxChangePolicy.
The exit code is 1 if it had to leave a finding.

Examples:
  devicegate fix manifests/ --diff
  devicegate fix manifests/ --rule dra-api-version";

pub const SNAPSHOT: &str = "\
The output has no Secret and no environment value, so you can commit it.

Examples:
  devicegate snapshot > cluster.yaml
  devicegate check manifests/ --given cluster.yaml";

pub const WHY: &str = "\
The exit code is 0 if nothing is waiting, and 1 if something is.

Examples:
  devicegate why deploy/llm --namespace ml
  devicegate why job/train --given manifests/ --given cluster.yaml";

pub const EXPLAIN: &str = "\
A denial or a warning names its rule just before the field that it is about.

Examples:
  devicegate explain
  devicegate explain one-device-path";

pub const SERVE: &str = "\
With no flags, it makes certificates in certs/, listens on localhost, and prints a request to try.
In a cluster, install the Helm chart instead.

Examples:
  devicegate serve
  devicegate serve --mode audit --kubeconfig ~/.kube/config --decision-log -";

pub const EXPORT: &str = "\
The API server runs admission policies by itself, so they need no server.

Examples:
  devicegate export --out mirror
  devicegate export --form api --kubernetes-version 1.36 > mirror.yaml
  devicegate export --form webhook --url https://gate.example.com:8443 --ca-file certs/ca.crt";

pub const VERIFY: &str = "\
The exit code is 1 if a rule is not enforced as the policy says, or if no rule could be proven.

Examples:
  devicegate verify --namespace ml";

pub const RESTORE: &str = "\
Run it after you have uninstalled devicegate or lowered its mode. It starts no rollout.

Examples:
  devicegate restore --dry-run
  devicegate restore --namespace ml";

pub const TEST: &str = "\
A suite is a YAML file with `kind: TestSuite`.

Examples:
  devicegate test policy-tests/";
