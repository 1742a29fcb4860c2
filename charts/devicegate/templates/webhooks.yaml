{{- /*
The two webhook configurations, one for each phase of admission: mutate and validate.

Each item of a configuration's `webhooks` is called an entry here, since all of them lead to the same
server. There are several so that as little as possible depends on that server being up.

Scopes
  Requests are divided into scopes, and no request is sent from two scopes of one phase.
    pinned     namespaces in enforce mode whose label pins a device path (validate only)
    enforced   the other namespaces in enforce mode
    observed   namespaces in warn or audit mode
    cluster    cluster-scoped objects (validate only)
    selinux    further workloads with a volume, where a change policy is required (validate only)
    custom     the resources in webhook.customResources (validate only)
  If any namespace can be in enforce mode, the last two leave the others to selinux-observed and
  custom-observed.

Closed and open entries
  Match conditions send each request that is worth a call to exactly one entry of its scope. If an
  enforced rule could deny or patch the request, it goes to SCOPE-closed, which has webhook.failurePolicy.
  Otherwise it goes to SCOPE-open, whose failure is ignored. A scope in which nothing is enforced has
  only the open entry. Its path ends in /warn, so that the server denies and patches nothing there, even
  if its own view of the namespace's label is stale.

Placeholders
  Calls through a new entry fail until a CA is injected into it. So where a closed entry is not needed
  yet, a placeholder has its name and matches nothing. It gets its CA in advance, and the upgrade that
  ends a dry run fails no request.

Routes
  The CEL comes from `routes` in files/generated.json, which is generated from the rules. A route has
  the admission rules of an entry and the pieces of its match conditions.

`devicegate export` makes the same entries, and a test in tests/cluster/chart.rs compares the two, so
change both together. Each of these files follows the Rust file of the same name in src/mirror:
    _selector.tpl           which namespaces have a mode
    _scopes.tpl             the scopes of each phase
    _conditions.tpl         the match condition for exempt users
    _entry_conditions.tpl   the match conditions that come from a route
    _entries.tpl            the closed entries, open entries and placeholders
    _webhooks.tpl           the entries of each phase, and their YAML

A template can only give text. So those that work out data give JSON, which the caller reads with
fromJson or fromJsonArray. In their arguments, root is Helm's top-level context, policy is the parsed
policy file, and routes is the parsed `routes`.
*/ -}}
{{- include "devicegate.requireValues" . -}}
{{- $policy := include "devicegate.policy" . | fromYaml }}
{{- $routes := (.Files.Get "files/generated.json" | fromJson).routes }}
{{- $inputs := dict "root" . "policy" $policy "routes" $routes }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "devicegate.configurationMetadata" . }}
webhooks:
{{- range $entry := include "devicegate.mutatingEntries" $inputs | fromJsonArray }}
{{ include "devicegate.webhook" (dict "root" $ "phase" "mutate" "entry" $entry) }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "devicegate.configurationMetadata" . }}
webhooks:
{{- range $entry := include "devicegate.validatingEntries" $inputs | fromJsonArray }}
{{ include "devicegate.webhook" (dict "root" $ "phase" "validate" "entry" $entry) }}
{{- end }}
