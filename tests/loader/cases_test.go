package main

// This file runs tests/cases/mirrored through the mirror, and through the routes to a broken webhook.

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/client-go/kubernetes/scheme"
)

var ruleInMessage = regexp.MustCompile(`(?:': |denied request: )([a-z-]+): (?:spec|apiVersion)`)

func TestTheTableOfCases(t *testing.T) {
	webhook := startBrokenWebhook(t)
	for _, s := range readSuites(t, "../cases/mirrored") {
		t.Run(s.Name, func(t *testing.T) {
			chain := webhook.startChain(t, s.Policy, namespacesOf(s.Given))
			for _, c := range s.Cases {
				t.Run(c.Name, func(t *testing.T) {
					checkIsValid(t, c)
					checkMirror(t, chain, s, c)
					checkRouting(t, chain, c, webhook.calls)
				})
			}
		})
	}
}

// A field that an API server would drop never reaches the mirror, so a case with one would prove nothing.
func checkIsValid(t *testing.T, c testCase) {
	for _, text := range [][]byte{c.Object, c.OldObject} {
		if text != nil {
			_, _, err := strictDecoder.Decode(text, nil, nil)
			must(t, err)
		}
	}
}

func checkMirror(t *testing.T, chain *chain, s suite, c testCase) {
	attributes := c.attributes(t)
	warnings := &recorder{}
	before := attributes.GetObject().DeepCopyObject()
	err := chain.admit(warning.WithWarningRecorder(context.Background(), warnings), attributes, "AdmissionPolicy")
	if c.Expect.Outcome == "deny" {
		if err == nil || !slices.Contains(c.Expect.Rules, ruleIn(err.Error())) {
			t.Fatalf("got %v, want a denial by one of %v", err, c.Expect.Rules)
		}
		return
	}
	must(t, err)
	after := fieldsOf(t, attributes.GetObject())
	unpatched := fieldsOf(t, before)
	if isPatched := asJSON(after["spec"]) != asJSON(unpatched["spec"]) || recordOf(attributes.GetObject()) != recordOf(before); isPatched != (c.Expect.Outcome == "patch") {
		t.Errorf("patched is %v, but the outcome is %s", isPatched, c.Expect.Outcome)
	}
	for field, want := range c.Expect.Patched {
		got, _, err := unstructured.NestedFieldNoCopy(after, keysOf(field)...)
		must(t, err)
		if asJSON(got) != asJSON(want) {
			t.Errorf("%s is %v, want %v", field, got, want)
		}
	}
	var warned []string
	for _, line := range warnings.take() {
		warned = append(warned, ruleIn(line))
	}
	for _, rule := range warned {
		if !slices.Contains(c.Expect.Rules, rule) || c.Expect.Outcome == "audit" {
			t.Errorf("%q warned, against %+v", rule, c.Expect)
		}
	}
	// An enforced rule that excuses a request warns through the webhook alone.
	for _, rule := range c.Expect.Rules {
		mode, _, _ := unstructured.NestedString(s.Policy, "rules", rule, "mode")
		isExcused := mode == "enforce" || (c.OldObject != nil && rule != "dra-api-deprecated")
		if c.Expect.Outcome == "warn" && !isExcused && !slices.Contains(warned, rule) {
			t.Errorf("%s did not warn", rule)
		}
	}
}

// keysOf splits a path such as metadata.annotations["a.b/c"].
func keysOf(field string) []string {
	dotted, quoted, hasQuoted := strings.Cut(field, `["`)
	keys := strings.Split(dotted, ".")
	if hasQuoted {
		keys = append(keys, strings.TrimSuffix(quoted, `"]`))
	}
	return keys
}

// recordOf returns the strategy that gpu-max-surge has recorded on the object, or "".
func recordOf(object runtime.Object) string {
	return object.(metav1.Object).GetAnnotations()["devicegate.io/original-strategy"]
}

// With the webhook broken, what it would deny or patch must fail, and nothing may be sent to it twice.
func checkRouting(t *testing.T, chain *chain, c testCase, calls *recorder) {
	err := chain.admit(context.Background(), c.attributes(t), "AdmissionWebhook")
	called := calls.take()
	if len(slices.Compact(slices.Clone(called))) != len(called) || (c.Expect.Outcome != "allow" && len(called) == 0) {
		t.Errorf("the calls were %v", called)
	}
	if err != nil && !isFailedCall(err) {
		t.Fatal(err)
	}
	isFromControlPlane := c.User == "system:kube-controller-manager"
	mustFail := isDeniedOrPatched(c.Expect.Outcome) && !isFromControlPlane && !isPatchThatCanWait(t, c) &&
		!restsOnNamespaceLevel(t, c, c.Expect.Rules)
	isHarmlessUpdate := c.OldObject != nil && c.Expect.Outcome == "warn" && !changesDevices(t, c) &&
		!slices.Contains(c.Expect.Rules, "gpu-max-surge")
	mustPass := c.Expect.Outcome == "audit" || isFromControlPlane || isHarmlessUpdate
	if (mustFail && err == nil) || (mustPass && err != nil) {
		t.Errorf("with the webhook down, got %v for a request whose outcome is %s", err, c.Expect.Outcome)
	}
}

// isPatchThatCanWait reports whether the case is an update that can neither stick nor meet an injected zero with
// other devices, or that opts out.
func isPatchThatCanWait(t *testing.T, c testCase) bool {
	attributes := c.attributes(t)
	deployment, isDeployment := attributes.GetObject().(*appsv1.Deployment)
	if !isDeployment || c.OldObject == nil || c.Expect.Outcome != "patch" {
		return false
	}
	values := deployment.Spec.Strategy.RollingUpdate
	canStick := values != nil && (values.MaxSurge.String() != "0" || values.MaxUnavailable.String() == "0")
	meetsRecord := recordOf(attributes.GetOldObject()) != "" && changesDevices(t, c)
	return deployment.Annotations["devicegate.io/allow-surge"] == "true" || (!canStick && !meetsRecord)
}

// changesDevices reports whether the case updates what a Deployment's pods ask for. Only the webhook can tell
// whether that adds a violation.
func changesDevices(t *testing.T, c testCase) bool {
	devicesOf := func(object runtime.Object) string {
		deployment, isDeployment := object.(*appsv1.Deployment)
		if !isDeployment {
			return ""
		}
		devices := asJSON(deployment.Spec.Template.Spec.ResourceClaims)
		for _, container := range deployment.Spec.Template.Spec.Containers {
			devices += asJSON(container.Resources)
		}
		return devices
	}
	attributes := c.attributes(t)
	return devicesOf(attributes.GetObject()) != devicesOf(attributes.GetOldObject())
}

// admit runs the mutating and then the validating plugin of a family: AdmissionPolicy or AdmissionWebhook.
func (c *chain) admit(ctx context.Context, attributes admission.Attributes, family string) error {
	if err := c.mutate(ctx, attributes, family); err != nil {
		return err
	}
	return c.validate(ctx, attributes, family)
}

func (c *chain) mutate(ctx context.Context, attributes admission.Attributes, family string) error {
	plugin := c.plugins["Mutating"+family].(admission.MutationInterface)
	return plugin.Admit(ctx, attributes, admission.NewObjectInterfacesFromScheme(scheme.Scheme))
}

func (c *chain) validate(ctx context.Context, attributes admission.Attributes, family string) error {
	plugin := c.plugins["Validating"+family].(admission.ValidationInterface)
	return plugin.Validate(ctx, attributes, admission.NewObjectInterfacesFromScheme(scheme.Scheme))
}

// The plugins turn a failed call into a plain internal error, so only its message tells it from others.
func isFailedCall(err error) bool {
	return strings.Contains(err.Error(), "failed calling webhook")
}

func fieldsOf(t *testing.T, object runtime.Object) map[string]any {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	must(t, err)
	return fields
}

func ruleIn(message string) string {
	if match := ruleInMessage.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return message
}
