//! The CEL variables that several twins share. twin.rs says why each is a list.

use strum::VariantArray;

use super::accelerators::mentions_more_twin;
use super::expressions::{containers_of, gpu_shares, is_extended_resource, template_of};
use super::twin::Variable;
use crate::cel::{self, fill};
use crate::object::CLASS_PREFIX;
use crate::policy::{DeviceKind, DeviceTable, LabelValue, Names, Policy, regex_of_words};

/// The twin of `PodClaim::referred_name`, for the entry `claim`.
pub const REFERRED_NAME: &str =
    "string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))";

/// A list with the value of an expression for each pod spec. The expression sees the pod spec as
/// `pod`, and its index in the other variables as `i`.
pub fn per_pod(expression: &str) -> String {
    let template = "
        variables.pods.transformList(i, pod,
          $expression)";
    fill(template, &[("expression", expression)])
}

/// Defines `devices`, which is the twin of `Devices`. It lists what each pod asks for, as
/// `{by, name, words, kinds}`. `by` is `extended`, `claim` or `template`, and `kinds` is empty if the
/// kind is unknown. `words` is the text, in lower case, that told the kind.
pub fn devices(table: &DeviceTable) -> Vec<Variable> {
    // A request has its own words and then, if it is a claim that an UPDATE changes, its old ones.
    let devices = "
        variables.requests[i].map(r,
          r.words.map(words, {
            'by': dyn(r.by), 'name': dyn(r.name), 'words': dyn(words.lowerAscii()),
            'kinds': dyn(r.listed != '' ? [string(r.listed)] :
              $kindsByWords)
          })
        ).map(readings, (readings.filter(device, size(device.kinds) > 0) + readings)[0]
        ).filter(device, device.kinds != ['ignored'])";
    let devices = fill(devices, &[("kindsByWords", &kinds_by_words(table))]);
    vec![
        Variable::new("resources", per_pod(&extended_resource_names())),
        Variable::new("newClaims", claims_of("variables.pods[0]")),
        Variable::new("oldClaims", old_claims()),
        Variable::new("replacedClaims", replaced_claims()),
        Variable::new("requests", per_pod(&device_requests(table))),
        Variable::new("devices", per_pod(&devices)),
    ]
}

/// The entries of a pod spec's `resourceClaims`, as `{by, name, refersTo, words}`.
fn claims_of(pod: &str) -> String {
    let template = "
        $pod.?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': $referredName,
          'words': (string(claim.name) + ' ' +
            $referredName).lowerAscii()
        })";
    fill(template, &[("pod", pod), ("referredName", REFERRED_NAME)])
}

/// The stored object's claims. Like `newClaims` and `replacedClaims`, it is one plain list.
fn old_claims() -> String {
    let old_template = template_of("dyn(oldObject)");
    let old_pod = fill("(\n  $template\n).spec", &[("template", &old_template)]);
    let claims = claims_of(&old_pod);
    format!("request.operation != 'UPDATE' ? [] : {claims}")
}

/// The one claim that has vanished, if just one has appeared too. Otherwise the list is empty.
fn replaced_claims() -> String {
    let template = "
        size(variables.newClaims.filter(claim, !variables.oldClaims.exists(old, $isSame))) != 1 ? [] :
        [variables.oldClaims.filter(old, !variables.newClaims.exists(claim, $isSame))]
          .map(vanished, size(vanished) == 1 ? vanished : [])[0]";
    let is_same = "old.name == claim.name || old.refersTo == claim.refersTo";
    fill(template, &[("isSame", is_same)])
}

/// The twin of `OldClaims::predecessor_of`: a list with the words that `claim` had in the stored object.
/// It is empty if the claim is new or unchanged, or if it now names another accelerator.
fn inherited_words() -> String {
    let template = "
        (variables.oldClaims.filter(old, old.name == claim.name) +
         variables.oldClaims.filter(old, old.refersTo == claim.refersTo) +
         variables.replacedClaims
        ).transformList(position, old,
          position == 0 && old.words != claim.words && !(
            $namesAnother),
          string(old.words))";
    let names_another = mentions_more_twin("claim.words", "old.words");
    fill(template, &[("namesAnother", &names_another)])
}

/// A resource that is both a limit and a request of one container comes once, as in the engine. The
/// update guard counts findings, so both must count alike.
fn extended_resource_names() -> String {
    // Joining and splitting flattens the lists, because `flatten()` is newer than Kubernetes 1.34.
    let template = "
        $containers.map(c,
          [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].transformList(section, amounts,
            amounts.filter(r,
              $isExtended &&
              string(amounts[r]) != '0' && (section == 0 || string(c.?resources.?limits[?r].orValue('0')) == '0')
            ).join(' ')
          ).join(' ')
        ).join(' ').split(' ').filter(r, r != '') +
        $gpuShares";
    fill(
        template,
        &[
            ("containers", &containers_of("pod")),
            ("isExtended", &is_extended_resource()),
            ("gpuShares", &gpu_shares("pod", "variables.objects[i]")),
        ],
    )
}

/// Each extended resource and claim, as `{by, name, words, listed}`. `listed` is its kind if the
/// table lists it. Otherwise the kind is looked for in `words`, which is a list of texts.
fn device_requests(table: &DeviceTable) -> String {
    let template = "
        variables.resources[i].map(r, r.startsWith($prefix), string(r).substring($prefixLength)).map(class, {
          'by': dyn('extended'), 'name': dyn($prefix + string(class)), 'words': dyn([string(class)]),
          'listed': dyn(
            $kindOfClass)
        }) +
        variables.resources[i].filter(r, !r.startsWith($prefix)).map(r, {
          'by': dyn('extended'), 'name': dyn(r), 'words': dyn([string(r)]),
          'listed': dyn(
            $kindOfResource)
        }) +
        (i == 0 ? variables.newClaims : variables.oldClaims).map(claim, {
          'by': dyn(claim.by), 'name': dyn(claim.name),
          'words': dyn([string(claim.words)] + (i > 0 ? [] :
            $inheritedWords)),
          'listed': dyn('')
        })";
    let kind_of_class = listed_kind(table, "class", |names| &names.classes);
    let kind_of_resource = listed_kind(table, "r", |names| &names.resources);
    fill(
        template,
        &[
            ("prefix", &cel::string(CLASS_PREFIX)),
            ("prefixLength", &CLASS_PREFIX.len().to_string()),
            ("inheritedWords", &inherited_words()),
            ("kindOfClass", &kind_of_class),
            ("kindOfResource", &kind_of_resource),
        ],
    )
}

/// The kind of the table's first row that lists the name in `variable`, or the empty string.
fn listed_kind(
    table: &DeviceTable,
    variable: &str,
    patterns_of: fn(&Names) -> &Vec<String>,
) -> String {
    let mut expression = String::new();
    for (kind, names) in table.rows() {
        let patterns = patterns_of(names);
        if !patterns.is_empty() {
            let is_listed = cel::fits(variable, patterns);
            expression += &format!("{is_listed}\n  ? '{}' :\n", kind.name());
        }
    }
    expression + "''"
}

/// The kinds that have one of their words in `words`. It is the twin of `DeviceTable::of_words`.
pub fn kinds_by_words(table: &DeviceTable) -> String {
    let mut lists = Vec::new();
    for &kind in DeviceKind::VARIANTS {
        let words: Vec<&str> = table
            .rows()
            .filter(|(row_kind, _)| *row_kind == kind)
            .flat_map(|(_, names)| &names.words)
            .map(String::as_str)
            .collect();
        if words.is_empty() {
            continue;
        }
        lists.push(format!(
            "(words.lowerAscii().matches(\n  {})\n  ? ['{}'] : [])",
            cel::string(&regex_of_words(&words)),
            kind.name()
        ));
    }
    lists.join(" +\n")
}

/// Defines the twin of `Context::namespace_setting`: the value of `T`'s label if that is a valid
/// one, or else the policy's, or else the empty string. It is a plain string, not a list.
pub fn namespace_setting<T: LabelValue>(name: &'static str, policy: &Policy) -> Variable {
    let template = "
        variables.namespaceLabels[?$label].orValue('') in $validValues
          ? string(variables.namespaceLabels[$label]) : $default";
    let default = policy.label_default::<T>().map_or("", T::name);
    let expression = fill(
        template,
        &[
            ("label", &cel::string(T::LABEL)),
            ("validValues", &cel::list(T::names())),
            ("default", &cel::string(default)),
        ],
    );
    Variable::new(name, expression)
}
