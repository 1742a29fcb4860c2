{{/*
Decides which entries a configuration lists. webhooks.yaml explains the whole. An entry is a dict of:
  scope          the name of its scope
  role           closed, open or placeholder
  onlyWarns      whether its path tells the server to warn at most
  requirements   the requirements of its namespace selector
  rules          its admission rules
  conditions     its match conditions
*/}}

{{/*
Takes a dict of policy, routes, route and scope. Gives a JSON list with the closed and the open entry of
the scope, or only the open one if nothing is enforced there.
*/}}
{{- define "devicegate.scopeEntries" -}}
  {{- $isSent := include "devicegate.worthACall" . }}
  {{- $isClosed := include "devicegate.failsClosed" . }}
  {{- $exemption := include "devicegate.userNotExempt" . | fromJsonArray }}
  {{- $entry := dict "scope" .scope.name "requirements" .scope.requirements "rules" .route.rules }}
  {{- $_ := set $entry "onlyWarns" (not .scope.enforcing) }}

  {{- $entries := list }}
  {{- $isOpen := $isSent }}
  {{- if $isClosed }}
    {{- /* The test that is cheaper for a plain pod comes first. */}}
    {{- $isOpen = printf "(%s) &&\n!(%s)" $isSent $isClosed }}
    {{- $expression := printf "(%s) &&\n(%s)" $isClosed $isSent }}
    {{- $onlyClosed := dict "policy" .policy "name" "could-be-denied-or-patched" "expression" $expression }}
    {{- $closed := set (deepCopy $entry) "role" "closed" }}
    {{- $_ = set $closed "conditions" (append $exemption (include "devicegate.routeCondition" $onlyClosed | fromJson)) }}
    {{- $entries = list $closed }}
  {{- end }}
  {{- $onlyOpen := dict "policy" .policy "name" "worth-a-call" "expression" $isOpen }}
  {{- $open := set (deepCopy $entry) "role" "open" }}
  {{- $_ = set $open "rules" (concat .route.rules .route.openRules) }}
  {{- $_ = set $open "conditions" (append $exemption (include "devicegate.routeCondition" $onlyOpen | fromJson)) }}
  {{- append $entries $open | toJson }}
{{- end }}

{{/*
Takes a dict of root, policy, routes, resources (a list of names such as rayclusters.ray.io) and scope.
Gives the only entry of a custom scope, as a JSON object. It takes every write of those resources. It fails
open, because no match condition can find the pod specs in every custom resource.
*/}}
{{- define "devicegate.customEntry" -}}
  {{- /* A namespace selector matches every cluster-scoped object, so only one of the scopes may take those. */}}
  {{- $clusterMode := include "devicegate.modeUnder" (dict "root" .root "policy" .policy "label" "") }}
  {{- $resourceScope := ternary "*" "Namespaced" (eq .scope.enforcing (eq $clusterMode "enforce")) }}
  {{- $rules := list }}
  {{- range $name := .resources }}
    {{- $resource := include "devicegate.customResource" $name | fromJson }}
    {{- $rule := dict
      "apiGroups" (list $resource.group)
      "apiVersions" (list "*")
      "operations" (list "CREATE" "UPDATE")
      "resources" (list $resource.plural)
      "scope" $resourceScope
    }}
    {{- $rules = append $rules $rule }}
  {{- end }}
  {{- $entry := dict
    "scope" .scope.name
    "role" "open"
    "onlyWarns" (not .scope.enforcing)
    "requirements" .scope.requirements
    "rules" $rules
    "conditions" (include "devicegate.userNotExempt" . | fromJsonArray)
  }}
  {{- toJson $entry }}
{{- end }}

{{/*
Takes a dict of entries and scopes (a list of names). Gives a JSON list with the entries, followed by a
placeholder for each of those scopes that has no closed entry.
*/}}
{{- define "devicegate.addPlaceholders" -}}
  {{- $entries := .entries }}
  {{- range $scope := .scopes }}
    {{- $hasClosedEntry := false }}
    {{- range $entry := $entries }}
      {{- if and (eq $entry.scope $scope) (eq $entry.role "closed") }}
        {{- $hasClosedEntry = true }}
      {{- end }}
    {{- end }}
    {{- if not $hasClosedEntry }}
      {{- $placeholder := dict "scope" $scope "role" "placeholder" "requirements" list "rules" list "conditions" list }}
      {{- $entries = append $entries $placeholder }}
    {{- end }}
  {{- end }}
  {{- toJson $entries }}
{{- end }}
