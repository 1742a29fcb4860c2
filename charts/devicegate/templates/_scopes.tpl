{{/*
Divides requests into scopes. webhooks.yaml explains the whole. A scope is a dict of:
  name           the start of the names of its entries
  requirements   the requirements of its namespace selector
  enforcing      whether an enforced rule can deny or patch there; if not, the whole scope fails open
  pinned         whether a device path is pinned there, by a label or by the policy

Each template for one scope gives it as a JSON object, which is empty if the scope can hold no request.
*/}}

{{/* Takes a dict of root and policy. Gives the scopes of the validating configuration, as a JSON list. */}}
{{- define "devicegate.validatingScopes" -}}
  {{- $scopes := list }}
  {{- $pathLabel := merge (dict "label" "devicegate.io/device-path") . }}
  {{- with $pinned := include "devicegate.enforcingScope" (merge (dict "name" "pinned") .) | fromJson }}
    {{- $isPinned := include "devicegate.labelRequirement" (merge (dict "operator" "In") $pathLabel) | fromJson }}
    {{- $_ := set $pinned "requirements" (append $pinned.requirements $isPinned) }}
    {{- $scopes = append $scopes (set $pinned "pinned" true) }}
  {{- end }}
  {{- with $enforced := include "devicegate.enforcingScope" (merge (dict "name" "enforced") .) | fromJson }}
    {{- $notPinned := include "devicegate.labelRequirement" (merge (dict "operator" "NotIn") $pathLabel) | fromJson }}
    {{- $scopes = append $scopes (set $enforced "requirements" (append $enforced.requirements $notPinned)) }}
  {{- end }}
  {{- with $observed := include "devicegate.observingScope" (merge (dict "name" "observed") .) | fromJson }}
    {{- $scopes = append $scopes $observed }}
  {{- end }}
  {{- with $cluster := include "devicegate.clusterScope" . | fromJson }}
    {{- $scopes = append $scopes $cluster }}
  {{- end }}

  {{- $policyLabel := merge (dict "label" "devicegate.io/selinux-change-policy" "operator" "In") . }}
  {{- range $scope := include "devicegate.splitByMode" (merge (dict "name" "selinux") .) | fromJsonArray }}
    {{- if not (include "devicegate.labelDefault" $policyLabel) }}
      {{- $isRequired := include "devicegate.labelRequirement" $policyLabel | fromJson }}
      {{- $_ := set $scope "requirements" (append $scope.requirements $isRequired) }}
    {{- end }}
    {{- $scopes = append $scopes $scope }}
  {{- end }}
  {{- if .root.Values.webhook.customResources }}
    {{- $scopes = concat $scopes (include "devicegate.splitByMode" (merge (dict "name" "custom") .) | fromJsonArray) }}
  {{- end }}
  {{- toJson $scopes }}
{{- end }}

{{/*
Takes a dict of root and policy. Gives the scopes of the mutating configuration, as a JSON list. No patch
depends on a pinned device path, so the enforced scope holds the pinned namespaces too.
*/}}
{{- define "devicegate.mutatingScopes" -}}
  {{- $enforced := include "devicegate.enforcingScope" (merge (dict "name" "enforced") .) | fromJson }}
  {{- $observed := include "devicegate.observingScope" (merge (dict "name" "observed") .) | fromJson }}
  {{- list $enforced $observed | compact | toJson }}
{{- end }}

{{/*
Takes a dict of root, policy and name. Gives a JSON list of scopes that between them hold every namespace
that is judged. If there is only one, it has the plain name, so that its entry keeps its CA when a dry run ends.
*/}}
{{- define "devicegate.splitByMode" -}}
  {{- $enforcing := include "devicegate.enforcingScope" . | fromJson }}
  {{- $observedName := ternary .name (printf "%s-observed" .name) (empty $enforcing) }}
  {{- $observing := include "devicegate.observingScope" (merge (dict "name" $observedName) .) | fromJson }}
  {{- list $enforcing $observing | compact | toJson }}
{{- end }}

{{/* Takes a dict of root, policy and name. Gives a scope of the namespaces in enforce mode. */}}
{{- define "devicegate.enforcingScope" -}}
  {{- $scope := dict }}
  {{- $arguments := dict "root" .root "policy" .policy "modes" (list "enforce") }}
  {{- with $requirements := include "devicegate.requirementsForModes" $arguments | fromJsonArray }}
    {{- $path := include "devicegate.labelDefault" (merge (dict "label" "devicegate.io/device-path") $) }}
    {{- $scope = dict "name" $.name "requirements" $requirements "enforcing" true "pinned" (ne $path "") }}
  {{- end }}
  {{- toJson $scope }}
{{- end }}

{{/* Takes a dict of root, policy and name. Gives a scope of the namespaces in warn or audit mode. */}}
{{- define "devicegate.observingScope" -}}
  {{- $scope := dict }}
  {{- $arguments := dict "root" .root "policy" .policy "modes" (list "warn" "audit") }}
  {{- with $requirements := include "devicegate.requirementsForModes" $arguments | fromJsonArray }}
    {{- $scope = dict "name" $.name "requirements" $requirements "enforcing" false "pinned" false }}
  {{- end }}
  {{- toJson $scope }}
{{- end }}

{{/*
Takes a dict of root and policy. Gives the scope of the cluster-scoped objects, which have the mode of a
namespace without a label.
*/}}
{{- define "devicegate.clusterScope" -}}
  {{- $scope := dict }}
  {{- $mode := include "devicegate.modeUnder" (dict "root" .root "policy" .policy "label" "") }}
  {{- if ne $mode "disabled" }}
    {{- $scope = dict "name" "cluster" "requirements" list "enforcing" (eq $mode "enforce") "pinned" false }}
  {{- end }}
  {{- toJson $scope }}
{{- end }}

{{/*
Takes a dict of root, policy and modes (a list). Gives, as a JSON list, the requirements that select the
namespaces that have one of those modes and are not exempt. The list is empty if there can be none.
*/}}
{{- define "devicegate.requirementsForModes" -}}
  {{- $requirements := list }}
  {{- with $namespaces := include "devicegate.namespacesWithMode" . | fromJson }}
    {{- $notExempt := include "devicegate.namespaceNotExempt" $.policy | fromJson }}
    {{- $withMode := include "devicegate.namespaceRequirements" $namespaces | fromJsonArray }}
    {{- $requirements = prepend $withMode $notExempt }}
  {{- end }}
  {{- toJson $requirements }}
{{- end }}

{{/*
Takes a dict of root, label and operator. Gives, as a JSON object, the requirement that selects the
namespaces that have that label with a valid value (In), or all the others (NotIn).
*/}}
{{- define "devicegate.labelRequirement" -}}
  {{- $option := get (.root.Files.Get "files/generated.json" | fromJson).labelOptions .label }}
  {{- dict "key" .label "operator" .operator "values" $option.values | toJson }}
{{- end }}

{{/*
Takes a dict of root, policy and label. Gives the value that the policy sets for the namespaces without that
label, or no text.
*/}}
{{- define "devicegate.labelDefault" -}}
  {{- $option := get (.root.Files.Get "files/generated.json" | fromJson).labelOptions .label }}
  {{- $settings := dig "rules" $option.rule dict .policy | default dict }}
  {{- get $settings $option.option | default "" }}
{{- end }}
