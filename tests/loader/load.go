package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	v1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	policyloader "k8s.io/apiserver/pkg/admission/plugin/policy/manifest/loader"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	webhookloader "k8s.io/apiserver/pkg/admission/plugin/webhook/manifest/loader"
	mutatingwebhook "k8s.io/apiserver/pkg/admission/plugin/webhook/mutating"
	validatingwebhook "k8s.io/apiserver/pkg/admission/plugin/webhook/validating"
	"k8s.io/apiserver/pkg/apis/apiserver/install"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/discovery"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/openapi"
	"k8s.io/client-go/openapi/openapitest"
)

// chain holds the admission plugins that an export configures, by name.
type chain struct {
	plugins map[string]admission.Interface
	hashes  map[string]string
}

var strictDecoder = serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()

var constructors = map[string]func(io.Reader) (admission.Interface, error){
	mutating.PluginName:        func(c io.Reader) (admission.Interface, error) { return mutating.NewPlugin(c) },
	validating.PluginName:      func(c io.Reader) (admission.Interface, error) { return validating.NewPlugin(c) },
	mutatingwebhook.PluginName: func(c io.Reader) (admission.Interface, error) { return mutatingwebhook.NewMutatingWebhook(c) },
	validatingwebhook.PluginName: func(c io.Reader) (admission.Interface, error) {
		return validatingwebhook.NewValidatingAdmissionWebhook(c)
	},
}

// load starts the plugins of the export in dir, in a cluster that holds these namespaces.
func load(dir string, namespaces []runtime.Object, stop <-chan struct{}) (*chain, error) {
	configScheme := runtime.NewScheme()
	install.Install(configScheme)
	provider, err := admission.ReadAdmissionConfiguration(nil, filepath.Join(dir, "admission-config.yaml"), configScheme)
	if err != nil {
		return nil, err
	}
	client := clientWithSchemas{fake.NewClientset(namespaces...)}
	factory := informers.NewSharedInformerFactory(client, 0)
	initialize := initializer.New(client, dynamicfake.NewSimpleDynamicClient(scheme.Scheme), factory,
		authorizerfactory.NewAlwaysAllowAuthorizer(), feature.DefaultFeatureGate,
		compatibility.DefaultBuildEffectiveVersion(), stop, meta.NewDefaultRESTMapper(nil))

	result := &chain{plugins: map[string]admission.Interface{}, hashes: map[string]string{}}
	for name, construct := range constructors {
		config, err := provider.ConfigFor(name)
		if err != nil {
			return nil, err
		}
		if config == nil {
			continue
		}
		plugin, err := construct(config)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		plugin.(initializer.WantsManifestLoaders).SetManifestLoaders(loaders(func(hash string) { result.hashes[name] = hash }))
		initialize.Initialize(plugin)
		if err := admission.ValidateInitialization(plugin); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		result.plugins[name] = plugin
	}
	if len(result.plugins) == 0 {
		return nil, errors.New("admission-config.yaml configures no plugin")
	}
	factory.Start(stop)
	return result, nil
}

// loaders reports the hash of the first load only; later ones come from the plugin's own goroutine.
func loaders(report func(hash string)) *initializer.ManifestLoaders {
	reported := false
	note := func(hash string) {
		if !reported {
			reported = true
			report(hash)
		}
	}
	unknown, unknownHook := policyloader.ErrUnrecognizedType, errors.New("not a webhook configuration of this plugin")
	return &initializer.ManifestLoaders{
		LoadValidatingPolicyManifests: func(dir string) ([]*v1.ValidatingAdmissionPolicy, []*v1.ValidatingAdmissionPolicyBinding, string, error) {
			policies, bindings, hash, err := policyloader.LoadPolicyManifests(dir, strictDecoder,
				accept(checkValidatingPolicy, unknown), accept(checkValidatingBinding, unknown),
				func(b *v1.ValidatingAdmissionPolicyBinding) string { return b.Spec.PolicyName })
			note(hash)
			return policies, bindings, hash, err
		},
		LoadMutatingPolicyManifests: func(dir string) ([]*v1.MutatingAdmissionPolicy, []*v1.MutatingAdmissionPolicyBinding, string, error) {
			policies, bindings, hash, err := policyloader.LoadPolicyManifests(dir, strictDecoder,
				accept(checkMutatingPolicy, unknown), accept(checkMutatingBinding, unknown),
				func(b *v1.MutatingAdmissionPolicyBinding) string { return b.Spec.PolicyName })
			note(hash)
			return policies, bindings, hash, err
		},
		LoadValidatingWebhookManifests: func(dir string) ([]*v1.ValidatingWebhookConfiguration, string, error) {
			configurations, hash, err := webhookloader.LoadManifests(dir, strictDecoder, accept(checkValidatingWebhooks, unknownHook))
			note(hash)
			return configurations, hash, err
		},
		LoadMutatingWebhookManifests: func(dir string) ([]*v1.MutatingWebhookConfiguration, string, error) {
			configurations, hash, err := webhookloader.LoadManifests(dir, strictDecoder, accept(checkMutatingWebhooks, unknownHook))
			note(hash)
			return configurations, hash, err
		},
	}
}

func accept[T metav1.Object](check func(T) error, otherType error) func(runtime.Object) ([]T, error) {
	return func(object runtime.Object) ([]T, error) {
		typed, ok := object.(T)
		if !ok {
			return nil, otherType
		}
		return []T{typed}, check(typed)
	}
}

// clientWithSchemas adds the OpenAPI documents that the mutating plugin asks for, even for a JSON Patch.
type clientWithSchemas struct{ *fake.Clientset }

func (c clientWithSchemas) Discovery() discovery.DiscoveryInterfaces {
	return discoveryWithSchemas{c.Clientset.Discovery()}
}

type discoveryWithSchemas struct{ discovery.DiscoveryInterfaces }

func (discoveryWithSchemas) OpenAPIV3() openapi.Client { return openapitest.NewEmbeddedFileClient() }
