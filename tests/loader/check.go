package main

// What kube-apiserver checks besides the loader lives in a module that cannot be imported. These checks
// stand in for the parts that matter to an export: the plugins themselves would load broken CEL.

import (
	"errors"
	"fmt"

	v1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
)

func checkValidatingPolicy(policy *v1.ValidatingAdmissionPolicy) error {
	spec := policy.Spec
	var expressions []plugincel.ExpressionAccessor
	for _, validation := range spec.Validations {
		expressions = append(expressions,
			&validating.ValidationCondition{Expression: validation.Expression},
			&validating.MessageExpressionCondition{MessageExpression: validation.MessageExpression})
	}
	return errors.Join(checkMatching(spec.MatchConstraints), compileConditions(spec.MatchConditions), compile(spec.Variables, expressions, false))
}

func checkMutatingPolicy(policy *v1.MutatingAdmissionPolicy) error {
	spec := policy.Spec
	var expressions []plugincel.ExpressionAccessor
	for _, mutation := range spec.Mutations {
		expressions = append(expressions, &patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression})
	}
	return errors.Join(checkMatching(spec.MatchConstraints), compileConditions(spec.MatchConditions), compile(spec.Variables, expressions, true))
}

func checkValidatingBinding(binding *v1.ValidatingAdmissionPolicyBinding) error {
	return checkMatching(binding.Spec.MatchResources)
}

func checkMutatingBinding(binding *v1.MutatingAdmissionPolicyBinding) error {
	return checkMatching(binding.Spec.MatchResources)
}

func checkValidatingWebhooks(configuration *v1.ValidatingWebhookConfiguration) (err error) {
	for _, hook := range configuration.Webhooks {
		err = errors.Join(err, checkSelectors(hook.NamespaceSelector, hook.ObjectSelector), compileConditions(hook.MatchConditions))
	}
	return err
}

func checkMutatingWebhooks(configuration *v1.MutatingWebhookConfiguration) (err error) {
	for _, hook := range configuration.Webhooks {
		err = errors.Join(err, checkSelectors(hook.NamespaceSelector, hook.ObjectSelector), compileConditions(hook.MatchConditions))
	}
	return err
}

func checkMatching(matching *v1.MatchResources) error {
	if matching == nil || matching.MatchPolicy == nil {
		return errors.New("a default is not written out")
	}
	return checkSelectors(matching.NamespaceSelector, matching.ObjectSelector)
}

func checkSelectors(selectors ...*metav1.LabelSelector) error {
	for _, selector := range selectors {
		if selector == nil {
			return errors.New("a selector is missing")
		}
		if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
			return err
		}
	}
	return nil
}

// Match conditions cannot see a policy's variables.
func compileConditions(conditions []v1.MatchCondition) error {
	var expressions []plugincel.ExpressionAccessor
	for _, condition := range conditions {
		expressions = append(expressions, (*matchconditions.MatchCondition)(&condition))
	}
	return compile(nil, expressions, false)
}

func compile(variables []v1.Variable, expressions []plugincel.ExpressionAccessor, isPatch bool) error {
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return err
	}
	var results []plugincel.CompilationResult
	for _, variable := range variables {
		named := &validating.Variable{Name: variable.Name, Expression: variable.Expression}
		results = append(results, compiler.CompileAndStoreVariable(named, plugincel.OptionalVariableDeclarations{}, environment.NewExpressions))
	}
	for _, expression := range expressions {
		options := plugincel.OptionalVariableDeclarations{HasPatchTypes: isPatch}
		results = append(results, compiler.CompileCELExpression(expression, options, environment.NewExpressions))
	}
	for _, result := range results {
		if result.Error != nil {
			return fmt.Errorf("an expression does not compile: %w", result.Error)
		}
	}
	return nil
}
