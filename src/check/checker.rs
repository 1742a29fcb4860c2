//! Puts the engine in the place of a cluster, with all the manifests together as the facts.

use jiff::Timestamp;

use super::kinds;
use super::parts;
use super::surroundings::{Definition, Surroundings, is_informative};
use super::unknown::{mark_unknown_fields, take_findings_on_variables};
use crate::engine::{Decision, Engine, invalid_waivers};
use crate::facts::kinds::limit_range::LIMIT_RANGES;
use crate::facts::{Facts, KnownFacts};
use crate::file::File;
use crate::manifest::{Manifest, kustomize};
use crate::object::{Nested, Object, UnjudgedRequest, Unreadable};
use crate::policy::Policy;
use crate::request::{Operation, Request, Surface};
use crate::rules::support::Rule;

/// Everything that judging a manifest rests on, besides the manifest itself.
pub struct Checker<'a> {
    pub(super) policy: &'a Policy,
    now: Timestamp,
    /// The namespace of the objects that have none.
    pub(super) default_namespace: &'a str,
    pub(super) surroundings: Surroundings,
    /// A test case's objects leave out whatever does not matter to it, and all that it is given counts.
    is_test_case: bool,
}

/// A manifest that holds other objects.
struct Wrapper<'m> {
    manifest: &'m Manifest,
    object: Object<'static>,
    nested: Vec<Nested>,
}

impl Wrapper<'_> {
    fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        let manifest = self.manifest;
        let objects = parts::facts_among(&self.nested, &self.object).into_iter();
        objects.map(move |object| Definition {
            manifest,
            object,
            is_local: false,
        })
    }
}

impl<'a> Checker<'a> {
    /// A checker whose facts are these manifests.
    pub fn new(
        policy: &'a Policy,
        now: Timestamp,
        default_namespace: &'a str,
        manifests: &[Manifest],
    ) -> Self {
        let without_facts = Self {
            policy,
            now,
            default_namespace,
            surroundings: Surroundings::default(),
            is_test_case: false,
        };
        without_facts.with_facts_from(manifests)
    }

    /// A checker for a case of a test suite, with no facts yet. A case's objects leave out whatever does
    /// not matter to it, so an incomplete object is not taken for a patch.
    pub fn for_test_case(policy: &'a Policy, now: Timestamp, default_namespace: &'a str) -> Self {
        Self {
            is_test_case: true,
            ..Self::new(policy, now, default_namespace, &[])
        }
    }

    /// Replaces the facts with those that these manifests give.
    pub fn with_facts_from(self, manifests: &[Manifest]) -> Self {
        let wrappers = self.wrappers_among(manifests);
        let definitions = || {
            let nested_facts = wrappers.iter().flat_map(Wrapper::definitions);
            let informative = manifests.iter().filter(|manifest| is_informative(manifest));
            // Where both define an object, the one that stands by itself comes last and so counts.
            nested_facts.chain(informative.filter_map(|manifest| self.definition(manifest)))
        };
        Self {
            surroundings: Surroundings::new(definitions, self.policy),
            ..self
        }
    }

    fn definition<'m>(&self, manifest: &'m Manifest) -> Option<Definition<'m>> {
        // A manifest that cannot be read is reported when it is judged.
        let object = self.object(manifest).ok()?;
        let is_local = !self.is_test_case && is_limit_range_without_namespace(manifest);
        Some(Definition {
            manifest,
            object,
            is_local,
        })
    }

    fn wrappers_among<'m>(&self, manifests: &'m [Manifest]) -> Vec<Wrapper<'m>> {
        let mut wrappers = Vec::new();
        for manifest in manifests {
            if kinds::is_wrapper(&manifest.gvk)
                && let Ok(object) = self.object(manifest)
            {
                let nested = object.nested();
                wrappers.push(Wrapper {
                    manifest,
                    object: object.without_json(),
                    nested,
                });
            }
        }
        wrappers
    }

    /// Whether the manifest is readable and its waivers are valid. A saved review is not looked into.
    pub fn can_judge(&self, manifest: &Manifest) -> bool {
        if manifest.is_review() {
            return true;
        }
        self.object(manifest)
            .is_ok_and(|object| invalid_waivers(&object).is_empty())
    }

    /// Reads a manifest's object, with the namespace that a cluster would put it in.
    pub fn object<'m>(&self, manifest: &'m Manifest) -> Result<Object<'m>, Unreadable> {
        let object = self.object_unchecked(manifest)?;
        // An unreadable fact is a failure too, because other objects would be judged without it.
        kinds::ensure_fact_is_readable(&object)?;
        Ok(object)
    }

    /// Like [`Self::object`], for a caller that reads the object's fact itself.
    pub(super) fn object_unchecked<'m>(
        &self,
        manifest: &'m Manifest,
    ) -> Result<Object<'m>, Unreadable> {
        let mut object = Object::read((*manifest.gvk).clone(), &manifest.json)?;
        if kinds::is_cluster_scoped(&object.gvk) {
            object.meta.namespace.clear();
        } else if object.meta.namespace.is_empty() {
            object.meta.namespace = self.default_namespace.to_owned();
        }
        object.is_kustomize_patch = manifest.is_kustomize_patch
            || (!self.is_test_case && kustomize::looks_like_patch(&object));
        mark_unknown_fields(&mut object, manifest);
        Ok(object)
    }

    /// The decision on a request about an object of this file.
    pub fn decide(&self, file: &File, request: &Request) -> Decision {
        self.decide_with_rules(file, request, |_| true)
    }

    /// Like [`Self::decide`], but runs only the rules that `is_chosen` accepts.
    pub fn decide_with_rules(
        &self,
        file: &File,
        request: &Request,
        is_chosen: impl Fn(&Rule) -> bool,
    ) -> Decision {
        let nearer_facts = self.facts_near(file);
        let engine = self.engine(&nearer_facts);
        // A saved review and an update are judged as the webhook judges them.
        if request.surface.is_file() && request.operation == Operation::Create {
            parts::decide(engine, request, &is_chosen)
        } else {
            engine.decide_with_rules(request, is_chosen)
        }
    }

    /// The facts that count for the objects of a file in place of those that all files share.
    pub fn facts_near(&self, file: &File) -> Vec<&Facts> {
        self.surroundings.facts_near(file)
    }

    /// An engine that has the shared facts, and these ahead of them.
    pub fn engine<'e>(&'e self, nearer_facts: &'e [&'e Facts]) -> Engine<'e> {
        Engine {
            policy: self.policy,
            facts: KnownFacts::new(&self.surroundings.facts, nearer_facts),
            now: self.now,
        }
    }

    /// The device requests of an object of this file that [`Self::decide_manifest`] leaves out.
    pub fn unjudged(&self, file: &File, object: &Object) -> Vec<UnjudgedRequest> {
        let nearer_facts = self.facts_near(file);
        let facts = self.engine(&nearer_facts).facts;
        parts::unjudged(object, facts, &|name| self.policy.devices.is_device(name))
    }

    /// The decision on an object of this file, as `check` and `fix` make it.
    pub fn decide_manifest(&self, file: &File, object: &Object) -> Decision {
        let mut decision = self.decide_as_written(file, object);
        take_findings_on_variables(&mut decision.findings, object);
        decision
    }

    /// Like [`Self::decide_manifest`], but a variable is judged as the text that it is.
    pub(super) fn decide_as_written(&self, file: &File, object: &Object) -> Decision {
        let request = Request {
            has_known_controller: self.surroundings.owners.knows_controller_of(object),
            ..Request::create(Surface::Files, object)
        };
        self.decide(file, &request)
    }
}

/// A LimitRange changes every pod of its namespace, although none of them names it. One that has no
/// namespace yet gets it from whatever deploys its folder, and other folders may go elsewhere.
fn is_limit_range_without_namespace(manifest: &Manifest) -> bool {
    LIMIT_RANGES.serves(&manifest.gvk)
        && Object::read((*manifest.gvk).clone(), &manifest.json)
            .is_ok_and(|as_written| as_written.meta.namespace.is_empty())
}
