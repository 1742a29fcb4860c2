package main

// This file shows that nothing slips through while the webhook is down: every request that it would deny or
// patch goes to a webhook that fails closed, unless the docs say otherwise.

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiserver/pkg/admission"
)

// These floors are at most what the table holds. They catch a test that has stopped seeing cases.
const (
	leastClosedAsWritten = 90
	leastClosedAlone     = 100
)

// request is a case under a policy that makes the webhook deny or patch it.
type request struct {
	testCase
	policy map[string]any
	// outcome is "deny" or "patch".
	outcome string
	// webhookRules are the rules that find something in it and run in the webhook.
	webhookRules []string
}

func isDeniedOrPatched(outcome string) bool {
	return outcome == "deny" || outcome == "patch"
}

func TestWhatWouldBeDeniedOrPatchedFailsClosed(t *testing.T) {
	rules := listRules(t)
	router := newRouter(t)
	closedAsWritten := 0
	closedAlone := map[string]int{}

	for _, s := range slices.Concat(readSuites(t, "../cases"), readSuites(t, "../server-cases")) {
		for _, c := range s.Cases {
			name := s.Name + "/" + c.Name
			if c.Expect.Outcome != "allow" && len(c.Expect.Rules) == 0 {
				t.Errorf("%s does not name its rules, so it cannot be routed by them", name)
			}
			given := slices.Concat(s.Given, c.Given)
			webhookRules := rules.inWebhook(c.Expect.Rules)

			if isDeniedOrPatched(c.Expect.Outcome) {
				r := request{testCase: c, policy: s.Policy, outcome: c.Expect.Outcome, webhookRules: webhookRules}
				if router.requireClosed(name, r, given) {
					closedAsWritten++
				}
			}

			// The route of one rule can hide a gap in another's, and a rule that only warns has no closed
			// route. So each rule that finds something is also tried as the only one, and enforced.
			for _, rule := range webhookRules {
				policy := rules.enforcingOnly(rule, s.Policy)
				outcome := outcomeAlone(t, c, given, policy)
				if !isDeniedOrPatched(outcome) {
					continue
				}
				r := request{testCase: c, policy: policy, outcome: outcome, webhookRules: []string{rule}}
				if router.requireClosed(name+"/only "+rule, r, given) {
					closedAlone[rule]++
				}
			}
		}
	}

	t.Logf("failed closed as written: %d; with one rule alone: %v", closedAsWritten, closedAlone)
	t.Logf("failed open, as the docs allow: %v", router.excused)
	totalAlone := 0
	for _, rule := range rules.inWebhook(rules.all) {
		totalAlone += closedAlone[rule]
		if closedAlone[rule] == 0 && !strings.Contains(readSection(t, rulePage(rule), ""), neverDenies) {
			t.Errorf("no case of %s failed closed, and its page does not say %q", rule, neverDenies)
		}
	}
	if closedAsWritten < leastClosedAsWritten || totalAlone < leastClosedAlone {
		t.Errorf("too few requests failed closed: %d as written, and %d with one rule alone", closedAsWritten, totalAlone)
	}
	for _, allowance := range allowances {
		if router.excused[allowance.name] == 0 {
			t.Errorf("no case needs the allowance for %s; remove it", allowance.name)
		}
	}
}

// router sends requests through upstream's webhook plugins to a broken webhook.
type router struct {
	t       *testing.T
	webhook brokenWebhook
	// chains holds the plugins for each policy and set of namespaces, because they are slow to start.
	chains map[string]*chain
	// excused counts the requests that failed open, by the name of their allowance.
	excused map[string]int
}

func newRouter(t *testing.T) *router {
	return &router{t: t, webhook: startBrokenWebhook(t), chains: map[string]*chain{}, excused: map[string]int{}}
}

// requireClosed runs a subtest, which fails if the request fails open and no allowance covers it. It
// returns whether the request failed closed.
func (router *router) requireClosed(name string, r request, given []map[string]any) (isClosed bool) {
	chain := router.chainFor(r.policy, given)
	router.t.Run(name, func(t *testing.T) {
		// A Deployment that is denied may also surge. Asking only the plugin that would give the outcome
		// keeps the mutating route from hiding a gap in the validating one.
		admit := chain.validate
		if r.outcome == "patch" {
			admit = chain.mutate
		}
		err := admit(context.Background(), r.attributes(t), "AdmissionWebhook")
		calls := router.webhook.calls.take()
		if err != nil {
			if !isFailedCall(err) || len(calls) != 1 {
				t.Fatalf("got %v after the calls %v, want one failed call", err, calls)
			}
			isClosed = true
			return
		}
		for _, allowance := range allowances {
			if allowance.covers(t, r) {
				t.Logf("fails open, as %s allows for %s", allowance.page, allowance.name)
				router.excused[allowance.name]++
				return
			}
		}
		t.Errorf("%v would %s this, but it is admitted while the webhook is down; the calls were %v", r.webhookRules, r.outcome, calls)
	})
	return isClosed
}

func (router *router) chainFor(policy map[string]any, given []map[string]any) *chain {
	namespaces := namespacesOf(given)
	key := asJSON(policy) + asJSON(namespaces)
	if router.chains[key] == nil {
		router.chains[key] = router.webhook.startChain(router.t, policy, namespaces)
	}
	return router.chains[key]
}

// ruleList is what `devicegate explain` says of the rules.
type ruleList struct {
	all    []string
	places map[string][]string
}

// `explain` has no other form than text. A page starts with its rule's name and then says where it runs.
var pageHeader = regexp.MustCompile(`(?m)^## ([a-z0-9-]+)\n\nMode: \w+\. Runs in: ([a-z, ]+)\.$`)

func listRules(t *testing.T) ruleList {
	output, err := devicegate(t, "explain", "--all").Output()
	must(t, err)
	rules := ruleList{places: map[string][]string{}}
	for _, match := range pageHeader.FindAllStringSubmatch(string(output), -1) {
		rules.all = append(rules.all, match[1])
		rules.places[match[1]] = strings.Split(match[2], ", ")
	}
	if pages := strings.Count(string(output), "\n## "); pages == 0 || pages != len(rules.all) {
		t.Fatalf("`explain --all` has %d pages, but only the headers of %v can be read", pages, rules.all)
	}
	return rules
}

// inWebhook returns those of the names whose rules run in the webhook.
func (rules ruleList) inWebhook(names []string) (inWebhook []string) {
	for _, name := range names {
		if slices.Contains(rules.places[name], "webhook") {
			inWebhook = append(inWebhook, name)
		}
	}
	return inWebhook
}

// enforcingOnly returns the policy with this rule enforced and every other disabled. The rules keep their
// options. The exceptions go, since they make the outcome depend on the date and play no part in routing.
func (rules ruleList) enforcingOnly(enforced string, base map[string]any) map[string]any {
	baseSettings, _ := base["rules"].(map[string]any)
	settingsByRule := map[string]any{}
	for _, rule := range rules.all {
		settings := map[string]any{}
		options, _ := baseSettings[rule].(map[string]any)
		maps.Copy(settings, options)
		settings["mode"] = "disabled"
		if rule == enforced {
			settings["mode"] = "enforce"
		}
		settingsByRule[rule] = settings
	}
	policy := map[string]any{}
	maps.Copy(policy, base)
	policy["rules"] = settingsByRule
	delete(policy, "exceptions")
	return policy
}

// outcomeAlone returns the case's outcome under a policy that enforces only one of its rules.
func outcomeAlone(t *testing.T, c testCase, given []map[string]any, policy map[string]any) string {
	// The table knows this answer already, also for the cases that `check` cannot judge.
	if len(c.Expect.Rules) == 1 && isDeniedOrPatched(c.Expect.Outcome) {
		return c.Expect.Outcome
	}
	facts := writeJSON(t, map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]map[string]any{}, given...)})
	review := writeJSON(t, reviewOf(c.attributes(t)))
	arguments := []string{"check", "--policy", writePolicy(t, policy), "--fail-on", "never", "-o", "json", review}
	// Nodes are a supply only after --given. Other facts count as ordinary inputs too.
	if slices.ContainsFunc(given, func(object map[string]any) bool { return object["kind"] == "Node" }) {
		arguments = append(arguments, "--given")
	}
	output, err := devicegate(t, append(arguments, facts)...).Output()
	if err != nil {
		t.Fatalf("cannot check %q: %v\n%s", c.Name, err, output)
	}
	var report struct {
		Findings []struct{ File, Outcome string }
	}
	must(t, json.Unmarshal(output, &report))

	outcome := ""
	for _, finding := range report.Findings {
		if finding.File == review && !isDeniedOrPatched(outcome) {
			outcome = finding.Outcome
		}
	}
	if outcome == "" {
		t.Errorf("%q has no finding under %s", c.Name, asJSON(policy))
	}
	return outcome
}

// reviewOf returns the AdmissionReview that an API server would send.
func reviewOf(attributes admission.Attributes) map[string]any {
	gvk := attributes.GetKind()
	kind := map[string]string{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}
	user := attributes.GetUserInfo()
	return map[string]any{
		"apiVersion": "admission.k8s.io/v1",
		"kind":       "AdmissionReview",
		"request": map[string]any{
			"uid":         "0f2c",
			"kind":        kind,
			"requestKind": kind,
			"operation":   attributes.GetOperation(),
			"userInfo":    map[string]any{"username": user.GetName(), "groups": user.GetGroups()},
			"name":        attributes.GetName(),
			"namespace":   attributes.GetNamespace(),
			"object":      attributes.GetObject(),
			"oldObject":   attributes.GetOldObject(),
		},
	}
}
