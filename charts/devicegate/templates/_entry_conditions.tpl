{{/*
Puts the match conditions of entries together from the pieces of a route. webhooks.yaml explains the
whole. A route is a dict of:
  rules          the admission rules of its entries
  openRules      further ones, which only its open entries have
  worthACall     CEL for the requests that are sent to the webhook, in which $onceEnforced stands for
                 the conditions that the enforced rules have in callsOnceEnforced
  callsOnceEnforced   by the id of a rule that is not enforced by default, CEL that starts with ||
  failsClosed    CEL for those that an enforced rule could deny or patch, in which $dra and $pod stand
                 for the conditions on that subject
  conditions     a list of the conditions under which some rules could deny or patch, each a dict of:
    expression        the condition, in CEL
    subject           dra or pod
    rules             the id of each rule that declares it, with its default mode
    onlyWherePinned   whether it applies only where a device path is pinned
*/}}

{{/* Takes a dict of policy and route. Gives CEL that is true for the requests that are sent to the webhook. */}}
{{- define "devicegate.worthACall" -}}
  {{- $onceEnforced := "" }}
  {{- range $id, $condition := .route.callsOnceEnforced }}
    {{- $settings := dig "rules" $id dict $.policy | default dict }}
    {{- if eq ($settings.mode | default "") "enforce" }}
      {{- $onceEnforced = print $onceEnforced $condition }}
    {{- end }}
  {{- end }}
  {{- replace "$onceEnforced" $onceEnforced .route.worthACall }}
{{- end }}

{{/*
Takes a dict of policy, routes, route and scope. Gives CEL that is true for the requests of the scope
that an enforced rule could deny or patch, or no text if there are no such requests. The control plane's
requests never fail closed.
*/}}
{{- define "devicegate.failsClosed" -}}
  {{- $conditions := list }}
  {{- range $condition := .route.conditions }}
    {{- $arguments := dict "policy" $.policy "scope" $.scope "condition" $condition }}
    {{- if eq (include "devicegate.isEnforced" $arguments) "true" }}
      {{- $conditions = append $conditions $condition }}
    {{- end }}
  {{- end }}
  {{- if $conditions }}
    {{- $dra := include "devicegate.anyCondition" (dict "conditions" $conditions "subject" "dra") }}
    {{- $pod := include "devicegate.anyCondition" (dict "conditions" $conditions "subject" "pod") }}
    {{- $values := dict "dra" $dra "pod" $pod }}
    {{- $closed := include "devicegate.fill" (dict "template" .route.failsClosed "values" $values) }}
    {{- printf "(%s) &&\n!(%s)" $closed .routes.isControlPlane }}
  {{- end }}
{{- end }}

{{/*
Takes a dict of policy, scope and condition. Gives "true" if a rule that declares this condition is enforced in
the scope, and otherwise "false".
*/}}
{{- define "devicegate.isEnforced" -}}
  {{- $hasEnforcedRule := false }}
  {{- range $id, $defaultMode := .condition.rules }}
    {{- $settings := dig "rules" $id dict $.policy | default dict }}
    {{- if eq ($settings.mode | default $defaultMode) "enforce" }}
      {{- $hasEnforcedRule = true }}
    {{- end }}
  {{- end }}
  {{- $appliesHere := or .scope.pinned (not .condition.onlyWherePinned) }}
  {{- and .scope.enforcing $appliesHere $hasEnforcedRule }}
{{- end }}

{{/* Takes a dict of conditions and subject. Gives CEL that is true when any condition with that subject is. */}}
{{- define "devicegate.anyCondition" -}}
  {{- $expressions := list }}
  {{- range $condition := .conditions }}
    {{- if eq $condition.subject $.subject }}
      {{- $expressions = append $expressions (printf "(%s)" $condition.expression) }}
    {{- end }}
  {{- end }}
  {{- join " ||\n" $expressions | default "false" }}
{{- end }}

{{/*
Takes a dict of policy, name and expression, which comes from a route. Gives a match condition, as a JSON
object. $added becomes a pattern for the extended resources that the policy lists as devices, and
$ignored one for those that it lists as ignored.
*/}}
{{- define "devicegate.routeCondition" -}}
  {{- $deviceKinds := list "accelerator" "network" "interconnect" }}
  {{- $added := include "devicegate.resourcePattern" (dict "policy" .policy "kinds" $deviceKinds) }}
  {{- $ignored := include "devicegate.resourcePattern" (dict "policy" .policy "kinds" (list "ignored")) }}
  {{- $values := dict "added" $added "ignored" $ignored }}
  {{- $expression := include "devicegate.fill" (dict "template" .expression "values" $values) }}
  {{- dict "name" .name "expression" $expression | toJson }}
{{- end }}

{{/*
Takes a dict of policy and kinds (a list of device kinds). Gives a CEL string with a regular expression
for the extended resources that the policy lists under those kinds.
*/}}
{{- define "devicegate.resourcePattern" -}}
  {{- $patterns := list }}
  {{- range $kind := .kinds }}
    {{- range $glob := dig "devices" $kind "resources" list $.policy }}
      {{- $patterns = append $patterns (regexQuoteMeta $glob | replace "\\*" ".*") }}
    {{- end }}
  {{- end }}
  {{- $alternatives := $patterns | uniq | sortAlpha | join "|" }}
  {{- printf "^(%s)$" $alternatives | toRawJson }}
{{- end }}
