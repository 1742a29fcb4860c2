package main

// This file lists the requests that may be admitted while the webhook is down although a rule would deny or
// patch them, each with the words in the docs that say so.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	operationsPage = "docs/operations.md"
	// neverDenies is how its page excuses a rule from having any route that fails closed.
	neverDenies = "This rule never denies."
)

// allowance lets a sort of request fail open.
type allowance struct {
	name string
	// The words must be on the page, and under this heading if there is one.
	page, heading, words string
	covers               func(t *testing.T, r request) bool
}

// This row of the table under "When it is down" grants two allowances.
const admittedWhileDown = "custom resources; deleting a claim; anything from the control plane; " +
	"everything in a namespace that does not enforce | Is admitted"

var allowances = []allowance{
	{
		name:   "a rule that does not run in the webhook",
		page:   rulePage("dra-legacy-fields"),
		words:  "Runs in: files.",
		covers: func(_ *testing.T, r request) bool { return len(r.webhookRules) == 0 },
	},
	{
		name:    "a custom resource",
		page:    operationsPage,
		heading: "When it is down",
		words:   admittedWhileDown,
		covers: func(t *testing.T, r request) bool {
			return !scheme.Scheme.IsGroupRegistered(r.attributes(t).GetKind().Group)
		},
	},
	{
		name:    "the control plane",
		page:    operationsPage,
		heading: "When it is down",
		words:   admittedWhileDown,
		covers:  func(_ *testing.T, r request) bool { return isControlPlane(r.User) },
	},
	{
		name:  "a version of DRA that Kubernetes does not have",
		page:  rulePage("dra-api-version"),
		words: "A stock cluster of 1.34 or later serves only `resource.k8s.io/v1`",
		covers: func(t *testing.T, r request) bool {
			kind := r.attributes(t).GetKind()
			return kind.Group == "resource.k8s.io" && !scheme.Scheme.IsVersionRegistered(kind.GroupVersion())
		},
	},
	{
		name:  "a misplaced seLinuxChangePolicy",
		page:  rulePage("selinux-change-policy"),
		words: "In files it also finds the field where kubectl would refuse or drop it",
		covers: func(_ *testing.T, r request) bool {
			_, _, err := strictDecoder.Decode(r.Object, nil, nil)
			return r.isOnlyFoundBy("selinux-change-policy") && runtime.IsStrictDecodingError(err)
		},
	},
	{
		name:  "MountOption before 1.37",
		page:  rulePage("selinux-change-policy"),
		words: "`MountOption` for a `kubernetesVersion` before 1.37, which refuses that value",
		covers: func(t *testing.T, r request) bool {
			isEarlier := slices.Contains([]any{"1.34", "1.35", "1.36"}, r.policy["kubernetesVersion"])
			return r.isOnlyFoundBy("selinux-change-policy") && isEarlier &&
				changePolicyOf(r.pod(t)) == corev1.SELinuxChangePolicyMountOption
		},
	},
	// The API server's own validation refuses the next two, and it comes before validating admission.
	{
		name:  "an invalid seLinuxChangePolicy",
		page:  rulePage("selinux-change-policy"),
		words: "Its values are `Recursive` and `MountOption`",
		covers: func(t *testing.T, r request) bool {
			valid := []corev1.PodSELinuxChangePolicy{"", corev1.SELinuxChangePolicyRecursive, corev1.SELinuxChangePolicyMountOption}
			return r.isOnlyFoundBy("selinux-change-policy") && !slices.Contains(valid, changePolicyOf(r.pod(t)))
		},
	},
	{
		name:  "a seLinuxChangePolicy on Windows",
		page:  rulePage("selinux-change-policy"),
		words: "A Windows pod cannot have it.",
		covers: func(t *testing.T, r request) bool {
			pod := r.pod(t)
			return r.isOnlyFoundBy("selinux-change-policy") && changePolicyOf(pod) != "" &&
				pod.Spec.OS != nil && pod.Spec.OS.Name == corev1.Windows
		},
	},
	{
		name:    "a device that only a LimitRange gives",
		page:    "docs/policy.md",
		heading: "Devices that a container does not name",
		words:   "While the webhook is down, a workload that violates a rule only by a default is admitted.",
		covers: func(_ *testing.T, r request) bool {
			return strings.Contains(r.Expect.Message, "LimitRange")
		},
	},
	{
		name:  "a patch that can wait",
		page:  rulePage("gpu-max-surge"),
		words: "Any other update is admitted as it is, and gets its patch with the next one.",
		covers: func(t *testing.T, r request) bool {
			return r.isOnlyFoundBy("gpu-max-surge") && isPatchThatCanWait(t, r.testCase)
		},
	},
	{
		name:    "a template whose pods get their label from the namespace",
		page:    operationsPage,
		heading: "When it is down",
		words:   "A workload whose pod template has no SELinux label is admitted",
		covers:  func(t *testing.T, r request) bool { return restsOnNamespaceLevel(t, r.testCase, r.webhookRules) },
	},
}

func TestTheDocsGrantEachAllowance(t *testing.T) {
	for _, allowance := range allowances {
		if !strings.Contains(readSection(t, allowance.page, allowance.heading), allowance.words) {
			t.Errorf("the allowance for %s needs %q under %q in %s", allowance.name, allowance.words, allowance.heading, allowance.page)
		}
	}
}

func rulePage(id string) string {
	return "docs/rules/" + id + ".md"
}

// readSection returns the text under a second-level heading, as one line. Without a heading, it returns
// the whole page.
func readSection(t *testing.T, page, heading string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", page))
	must(t, err)
	section := string(text)
	if heading != "" {
		_, rest, found := strings.Cut(section, "\n## "+heading+"\n")
		if !found {
			t.Fatalf("%s has no heading %q", page, heading)
		}
		section, _, _ = strings.Cut(rest, "\n## ")
	}
	return strings.Join(strings.Fields(section), " ")
}

func (r request) isOnlyFoundBy(rule string) bool {
	return slices.Equal(r.webhookRules, []string{rule})
}

// pod returns the request's object if it is a Pod, or else nil.
func (r request) pod(t *testing.T) *corev1.Pod {
	pod, _ := decode(t, r.Object).(*corev1.Pod)
	return pod
}

// isControlPlane follows the definition in docs/policy.md.
func isControlPlane(user string) bool {
	return user == "system:kube-controller-manager" || user == "system:kube-scheduler" ||
		strings.HasPrefix(user, "system:serviceaccount:kube-system:") || strings.HasPrefix(user, "system:node:")
}

// changePolicyOf returns "" if there is no pod, or it sets no policy.
func changePolicyOf(pod *corev1.Pod) corev1.PodSELinuxChangePolicy {
	if pod == nil || pod.Spec.SecurityContext == nil || pod.Spec.SecurityContext.SELinuxChangePolicy == nil {
		return ""
	}
	return *pod.Spec.SecurityContext.SELinuxChangePolicy
}

func hasSELinuxOptions(pod *corev1.PodSpec) bool {
	if pod.SecurityContext != nil && pod.SecurityContext.SELinuxOptions != nil {
		return true
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if container.SecurityContext != nil && container.SecurityContext.SELinuxOptions != nil {
			return true
		}
	}
	return false
}

// restsOnNamespaceLevel reports whether only a change policy is wrong, in a Deployment that has no SELinux options.
func restsOnNamespaceLevel(t *testing.T, c testCase, rules []string) bool {
	if !slices.Equal(rules, []string{"selinux-change-policy"}) {
		return false
	}
	deployment, _ := decode(t, c.Object).(*appsv1.Deployment)
	return deployment != nil && !hasSELinuxOptions(&deployment.Spec.Template.Spec)
}
