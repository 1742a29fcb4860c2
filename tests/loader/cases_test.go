package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

type suite struct {
	Policy map[string]any
	Given  []corev1.Namespace
	Cases  []testCase
}

type testCase struct {
	Name, User        string
	Groups            []string
	Object, OldObject json.RawMessage
	Expect            struct {
		Outcome string
		Rules   []string
		Patched map[string]any
	}
}

// recorder collects warnings, or the routes that were called.
type recorder struct {
	sync.Mutex
	lines []string
}

func (r *recorder) AddWarning(_, text string) {
	r.Lock()
	defer r.Unlock()
	r.lines = append(r.lines, text)
}

func (r *recorder) take() (lines []string) {
	r.Lock()
	defer r.Unlock()
	lines, r.lines = r.lines, nil
	return lines
}

var ruleInMessage = regexp.MustCompile(`(?:': |denied request: )([a-z-]+): (?:spec|apiVersion)`)

func TestTheTableOfCases(t *testing.T) {
	calls := &recorder{}
	broken := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.AddWarning("", r.URL.Path)
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer broken.Close()
	caFile := filepath.Join(t.TempDir(), "ca.crt")
	must(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: broken.Certificate().Raw}), 0o644))

	paths, _ := filepath.Glob("../cases/mirrored/*.yaml")
	if len(paths) == 0 {
		t.Fatal("found no suite")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, policyFile := readSuite(t, path)
			dir, _ := export(t, "--policy", policyFile, "--url", broken.URL, "--ca-file", caFile)
			chain, err := start(t, dir, s.namespaces()...)
			must(t, err)
			for _, c := range s.Cases {
				t.Run(c.Name, func(t *testing.T) {
					checkMirror(t, chain, s, c)
					checkRouting(t, chain, s, c, calls)
				})
			}
		})
	}
}

func checkMirror(t *testing.T, chain *chain, s suite, c testCase) {
	attributes, warnings := c.attributes(t), &recorder{}
	before := attributes.GetObject().DeepCopyObject()
	err := chain.admit(warning.WithWarningRecorder(context.Background(), warnings), attributes, "AdmissionPolicy")
	if c.Expect.Outcome == "deny" {
		if err == nil || !slices.Contains(c.Expect.Rules, ruleIn(err.Error())) {
			t.Fatalf("got %v, want a denial by one of %v", err, c.Expect.Rules)
		}
		return
	}
	must(t, err)
	after, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(attributes.GetObject())
	unpatched, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(before)
	if isPatched := asJSON(after["spec"]) != asJSON(unpatched["spec"]); isPatched != (c.Expect.Outcome == "patch") {
		t.Errorf("patched is %v, but the outcome is %s", isPatched, c.Expect.Outcome)
	}
	for field, want := range c.Expect.Patched {
		if got, _, _ := unstructured.NestedFieldNoCopy(after, strings.Split(field, ".")...); asJSON(got) != asJSON(want) {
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

// With the webhook broken, what it would deny or patch must fail, and nothing may be sent to it twice.
func checkRouting(t *testing.T, chain *chain, s suite, c testCase, calls *recorder) {
	err := chain.admit(context.Background(), c.attributes(t), "AdmissionWebhook")
	called := calls.take()
	if len(slices.Compact(slices.Clone(called))) != len(called) || (c.Expect.Outcome != "allow" && len(called) == 0) {
		t.Errorf("the calls were %v", called)
	}
	if err != nil && !strings.Contains(err.Error(), "failed calling webhook") {
		t.Fatal(err)
	}
	isFromControlPlane := c.User == "system:kube-controller-manager"
	mustFail := (c.Expect.Outcome == "deny" || c.Expect.Outcome == "patch") && !isFromControlPlane
	mustPass := c.Expect.Outcome == "audit" || isFromControlPlane || (c.OldObject != nil && c.Expect.Outcome == "warn")
	if (mustFail && err == nil) || (mustPass && err != nil) {
		t.Errorf("with the webhook down, got %v for a request whose outcome is %s", err, c.Expect.Outcome)
	}
}

func (c *chain) admit(ctx context.Context, attributes admission.Attributes, suffix string) error {
	interfaces := admission.NewObjectInterfacesFromScheme(scheme.Scheme)
	if err := c.plugins["Mutating"+suffix].(admission.MutationInterface).Admit(ctx, attributes, interfaces); err != nil {
		return err
	}
	return c.plugins["Validating"+suffix].(admission.ValidationInterface).Validate(ctx, attributes, interfaces)
}

func ruleIn(message string) string {
	if match := ruleInMessage.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return message
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func readSuite(t *testing.T, path string) (s suite, policyFile string) {
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, yaml.Unmarshal(text, &s))
	policy := map[string]any{"apiVersion": "devicegate.io/v1", "kind": "Policy"}
	for key, value := range s.Policy {
		policy[key] = value
	}
	policyFile = filepath.Join(t.TempDir(), "policy.json")
	must(t, os.WriteFile(policyFile, []byte(asJSON(policy)), 0o644))
	return s, policyFile
}

func (s suite) namespaces() []runtime.Object {
	labels := map[string]map[string]string{"default": {}, "kube-system": {}, "gpu-operator": {}, "lab": {}}
	for _, namespace := range s.Given {
		labels[namespace.Name] = namespace.Labels
	}
	var namespaces []runtime.Object
	for name, own := range labels {
		own["kubernetes.io/metadata.name"] = name
		namespaces = append(namespaces, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: own}})
	}
	return namespaces
}

func (c testCase) attributes(t *testing.T) admission.Attributes {
	object := decode(t, c.Object)
	var old runtime.Object
	operation, options := admission.Create, runtime.Object(&metav1.CreateOptions{})
	if c.OldObject != nil {
		old, operation, options = decode(t, c.OldObject), admission.Update, &metav1.UpdateOptions{}
	}
	kind := object.GetObjectKind().GroupVersionKind()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	own := object.(metav1.Object)
	return admission.NewAttributesRecord(object, old, kind, own.GetNamespace(), own.GetName(), resource, "", operation, options, false,
		&user.DefaultInfo{Name: c.User, Groups: c.Groups})
}

// decode gives the typed object, with the defaults that an API server fills in before admission.
func decode(t *testing.T, text []byte) runtime.Object {
	object, kind, err := strictDecoder.Decode(text, nil, nil)
	must(t, err)
	own := object.(metav1.Object)
	if own.GetNamespace() == "" && !slices.Contains([]string{"DeviceClass", "ResourceSlice", "DeviceTaintRule"}, kind.Kind) {
		own.SetNamespace("default")
	}
	if deployment, ok := object.(*appsv1.Deployment); ok && deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		strategy, quarter := &deployment.Spec.Strategy, intstr.FromString("25%")
		strategy.Type = appsv1.RollingUpdateDeploymentStrategyType
		if strategy.RollingUpdate == nil {
			strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{}
		}
		strategy.RollingUpdate.MaxSurge = intstr.ValueOrDefault(strategy.RollingUpdate.MaxSurge, quarter)
		strategy.RollingUpdate.MaxUnavailable = intstr.ValueOrDefault(strategy.RollingUpdate.MaxUnavailable, quarter)
	}
	return object
}
