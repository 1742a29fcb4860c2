package main

// This file reads the suites of `devicegate test`, and turns their cases into admission requests.

import (
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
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
	"sigs.k8s.io/yaml"
)

type suite struct {
	// Name is the suite's folder and file, such as "mirrored/selinux.yaml".
	Name   string `json:"-"`
	Policy map[string]any
	Given  []map[string]any
	Cases  []testCase
}

type testCase struct {
	Name, Operation, User string
	Groups                []string
	Given                 []map[string]any
	Object, OldObject     json.RawMessage
	Expect                struct {
		Outcome string
		Message string
		Rules   []string
		Patched map[string]any
	}
}

var clusterScopedKinds = []string{"DeviceClass", "ResourceSlice", "DeviceTaintRule"}

// readSuites reads every file below the folder as a suite.
func readSuites(t *testing.T, folder string) (suites []suite) {
	t.Helper()
	must(t, filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		must(t, err)
		s := suite{Name: filepath.Base(filepath.Dir(path)) + "/" + entry.Name()}
		must(t, yaml.Unmarshal(text, &s))
		if len(s.Cases) == 0 {
			t.Fatalf("%s has no cases", path)
		}
		s.Policy = withoutUnusedClaims(s.Policy)
		suites = append(suites, s)
		return nil
	}))
	if len(suites) == 0 {
		t.Fatalf("%s has no suites", folder)
	}
	return suites
}

// withoutUnusedClaims disables claim-unused unless the policy names it, as `devicegate test` does. To stay
// short, most cases list their claims in no container.
func withoutUnusedClaims(policy map[string]any) map[string]any {
	rules := map[string]any{"claim-unused": map[string]any{"mode": "disabled"}}
	named, _ := policy["rules"].(map[string]any)
	maps.Copy(rules, named)
	result := map[string]any{}
	maps.Copy(result, policy)
	result["rules"] = rules
	return result
}

func asJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// writeJSON writes the value to a temporary file, and returns its path.
func writeJSON(t *testing.T, value any) string {
	path := filepath.Join(t.TempDir(), "input.json")
	must(t, os.WriteFile(path, []byte(asJSON(value)), 0o644))
	return path
}

// writePolicy writes a policy file with these keys, and returns its path.
func writePolicy(t *testing.T, keys map[string]any) string {
	policy := map[string]any{"apiVersion": "devicegate.io/v1", "kind": "Policy"}
	maps.Copy(policy, keys)
	return writeJSON(t, policy)
}

// namespacesOf returns the Namespaces among the given objects, and those that cases use without giving
// them. Of two with one name, the later one counts.
func namespacesOf(given []map[string]any) (namespaces []runtime.Object) {
	labelsByName := map[string]map[string]string{"default": nil, "kube-system": nil, "gpu-operator": nil, "lab": nil}
	annotationsByName := map[string]map[string]string{}
	for _, fields := range given {
		if object := (unstructured.Unstructured{Object: fields}); object.GetKind() == "Namespace" {
			labelsByName[object.GetName()] = object.GetLabels()
			annotationsByName[object.GetName()] = object.GetAnnotations()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(labelsByName)) {
		labels := map[string]string{corev1.LabelMetadataName: name}
		maps.Copy(labels, labelsByName[name])
		metadata := metav1.ObjectMeta{Name: name, Labels: labels, Annotations: annotationsByName[name]}
		namespaces = append(namespaces, &corev1.Namespace{ObjectMeta: metadata})
	}
	return namespaces
}

// attributes returns the case's request as an API server hands it to its admission plugins.
func (c testCase) attributes(t *testing.T) admission.Attributes {
	object := decode(t, c.Object)
	kind := object.GetObjectKind().GroupVersionKind()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	metadata := object.(metav1.Object)

	var oldObject runtime.Object
	var options runtime.Object = &metav1.CreateOptions{}
	operation := admission.Create
	if c.Operation == "DELETE" {
		operation = admission.Delete
		options = &metav1.DeleteOptions{}
		oldObject = object
		object = nil
	} else if c.OldObject != nil {
		operation = admission.Update
		options = &metav1.UpdateOptions{}
		oldObject = decode(t, c.OldObject)
	}
	return admission.NewAttributesRecord(object, oldObject, kind, metadata.GetNamespace(), metadata.GetName(),
		resource, "", operation, options, false, &user.DefaultInfo{Name: c.User, Groups: c.Groups})
}

// decode returns the object as an API server has it before admission: with its defaults, and without the
// fields that its type lacks. An object of a kind that Kubernetes does not have stays unstructured.
func decode(t *testing.T, text []byte) runtime.Object {
	object, _, err := strictDecoder.Decode(text, nil, nil)
	if runtime.IsNotRegisteredError(err) {
		object, _, err = unstructured.UnstructuredJSONScheme.Decode(text, nil, nil)
	}
	if !runtime.IsStrictDecodingError(err) {
		must(t, err)
	}
	metadata := object.(metav1.Object)
	kind := object.GetObjectKind().GroupVersionKind().Kind
	if metadata.GetNamespace() == "" && !slices.Contains(clusterScopedKinds, kind) {
		metadata.SetNamespace("default")
	}
	if deployment, ok := object.(*appsv1.Deployment); ok {
		setStrategyDefaults(&deployment.Spec.Strategy)
	}
	return object
}

func setStrategyDefaults(strategy *appsv1.DeploymentStrategy) {
	if strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return
	}
	strategy.Type = appsv1.RollingUpdateDeploymentStrategyType
	if strategy.RollingUpdate == nil {
		strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{}
	}
	quarter := intstr.FromString("25%")
	strategy.RollingUpdate.MaxSurge = intstr.ValueOrDefault(strategy.RollingUpdate.MaxSurge, quarter)
	strategy.RollingUpdate.MaxUnavailable = intstr.ValueOrDefault(strategy.RollingUpdate.MaxUnavailable, quarter)
}

// recorder collects warnings, or the routes that were called.
type recorder struct {
	sync.Mutex
	lines []string
}

func (r *recorder) add(line string) {
	r.Lock()
	defer r.Unlock()
	r.lines = append(r.lines, line)
}

// AddWarning makes it a warning.Recorder.
func (r *recorder) AddWarning(_, text string) { r.add(text) }

// take returns the lines since it was last called.
func (r *recorder) take() []string {
	r.Lock()
	defer r.Unlock()
	lines := r.lines
	r.lines = nil
	return lines
}

// brokenWebhook answers every call with an error.
type brokenWebhook struct {
	// exportFlags make `devicegate export` register it.
	exportFlags []string
	calls       *recorder
}

func startBrokenWebhook(t *testing.T) brokenWebhook {
	calls := &recorder{}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.add(r.URL.Path)
		w.WriteHeader(http.StatusInternalServerError)
	}))
	t.Cleanup(server.Close)
	caFile := filepath.Join(t.TempDir(), "ca.crt")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	must(t, os.WriteFile(caFile, certificate, 0o644))
	return brokenWebhook{exportFlags: []string{"--url", server.URL, "--ca-file", caFile}, calls: calls}
}

// startChain exports the policy with this webhook, and starts the admission plugins on that export.
func (w brokenWebhook) startChain(t *testing.T, policy map[string]any, namespaces []runtime.Object) *chain {
	flags := append([]string{"--policy", writePolicy(t, policy)}, w.exportFlags...)
	// An export with a webhook is refused for the versions whose API servers would not start with it.
	if version := policy["kubernetesVersion"]; version == "1.34" || version == "1.35" {
		flags = append(flags, "--kubernetes-version", "1.36")
	}
	dir, _ := export(t, flags...)
	chain, err := start(t, dir, namespaces...)
	must(t, err)
	return chain
}
