//! The rule in CEL, for the admission policies that an API server can run without the webhook. It
//! knows nothing of fit, so it acts as the webhook does when every answer is `Unknown`.
//!
//! The two values of a rolling update are a list of two strings here: maxSurge, then maxUnavailable.

use super::conditions::{
    HAS_OLD_PODS, HAS_OWNER, IS_ROLLING, IS_TEMPLATE_NEW, IS_UPDATE, allows_surge, annotation,
    has_record, has_wrong_values, is_steered, is_update_with_record, is_zero, value,
};
use super::options::{Options, When};
use crate::cel::{self, fill};
use crate::object::strategy_record::{ANNOTATION, PATTERN};
use crate::object::{GANG_SIZE_ANNOTATION, LAST_APPLIED_ANNOTATION};
use crate::policy::Policy;
use crate::rules::support::expressions::may_have_device;
use crate::rules::support::surge::ALLOW_SURGE;
use crate::rules::support::twin::{MirrorOptions, Targets, Twin, Variable};
use crate::rules::support::variables;

pub fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let options: Options = policy.options();
    let mut variables = variables::devices(&policy.devices);
    variables.extend(record_variables());
    variables.extend(owners_variables());
    variables.extend(plan_variables(&options));
    variables.extend(edit_variables());
    let limit = (options.when == When::Needed).then_some(
        "the mirror cannot see which devices are free, so it treats when: needed as when: always",
    );
    Twin {
        reads_old_object: true,
        patch: Some(patch()),
        warns_when_enforced: true,
        limit,
        ..Twin::new(Targets::Deployments, applies(), variables, findings())
    }
}

fn applies() -> String {
    let template = "
        $isUpdateWithRecord ||
        $hasWrongValues &&
        (
          $mayHaveDevice)";
    let values = [
        ("isUpdateWithRecord", &*is_update_with_record()),
        ("hasWrongValues", &has_wrong_values()),
        ("mayHaveDevice", &may_have_device()),
    ];
    fill(template, &values)
}

/// Defines a variable from a template that may use the pieces below.
fn variable(name: &'static str, template: &str) -> Variable {
    Variable::new(name, expand(template))
}

fn expand(template: &str) -> String {
    let values = [
        ("isUpdate", IS_UPDATE),
        ("isRolling", IS_ROLLING),
        ("isTemplateNew", IS_TEMPLATE_NEW),
        ("hasOldPods", HAS_OLD_PODS),
        ("hasOwner", HAS_OWNER),
        ("isSteered", &is_steered()),
        ("allowsSurge", &allows_surge()),
        ("surge", &value("maxSurge")),
        ("unavailable", &value("maxUnavailable")),
        ("isZero", &is_zero("")),
        ("key", ANNOTATION),
        ("hasRecord", &has_record("object")),
        ("recordText", &annotation("object", ANNOTATION)),
        ("storedText", &annotation("oldObject", ANNOTATION)),
        ("recordPattern", &cel::string(PATTERN)),
        (
            "lastApplied",
            &annotation("object", LAST_APPLIED_ANNOTATION),
        ),
        ("gangKey", GANG_SIZE_ANNOTATION),
        ("allowKey", ALLOW_SURGE),
    ];
    fill(template, &values)
}

/// The twin of `Write::find_record`. `record` is the four values in the record that counts, or is empty.
fn record_variables() -> Vec<Variable> {
    let is_fresh = "
        variables.recordText.matches($recordPattern) &&
        (!($isUpdate) || variables.recordText != variables.storedText &&
          variables.recordText.endsWith(' generation=' + variables.nextGeneration))";
    let record = "
        [variables.isRecordFresh ? variables.recordText : variables.storedText].map(text,
          text.matches($recordPattern)
            ? text.split(' ').map(word, word.split('=')[1]) : [])[0]";
    let is_still_surging = "
        $isUpdate && size(variables.record) > 0 && variables.record[2] == 'surging' && (
          variables.isRecordFresh ||
          $hasOldPods ||
          [dyn(oldObject).?status.?observedGeneration.orValue(0)].all(observed,
            observed < 1 || observed < dyn(oldObject).metadata.?generation.orValue(0)))";
    vec![
        variable("recordText", "$recordText"),
        variable("storedText", "$isUpdate ? $storedText : ''"),
        variable(
            "nextGeneration",
            "$isUpdate ? string(dyn(oldObject).metadata.?generation.orValue(0) + 1) : '1'",
        ),
        variable("isRecordFresh", is_fresh),
        variable("record", record),
        variable("isStillSurging", is_still_surging),
    ]
}

/// The twin of `State::values_for`, as a list of two strings.
fn values_for(state: &str, original: &str) -> String {
    let template = "
        $state == 'zero' ? ['0', $original[1]$isZero ? '1' : string($original[1])] :
        $state == 'surging' && $original[0]$isZero ? ['1', '0'] :
        [string($original[0]), string($original[1])]";
    expand(&fill(template, &[("state", state), ("original", original)]))
}

/// The twins of `Write::find_stated_values` and `owners_values`.
fn owners_variables() -> Vec<Variable> {
    let newly_applied = "
        ['f:maxSurge', 'f:maxUnavailable'].map(field,
          $isUpdate && size(variables.record) > 0 &&
          [dyn(object), dyn(oldObject)].map(o, o.metadata.?managedFields.orValue([]).exists(entry,
            entry.?operation.orValue('') == 'Apply' &&
            entry.?fieldsV1[?'f:spec'][?'f:strategy'][?'f:rollingUpdate'][?field].hasValue() &&
            !entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:$key'].hasValue()
          )) == [true, false])";
    let last_applied = r#"
        [$lastApplied].map(manifest,
          manifest.contains('"$key":') ? '' : manifest.find('"rollingUpdate":\\{[^}]*\\}'))[0]"#;
    let is_sent_whole = "
        dyn(object).metadata.?generation.orValue(0) == 0 &&
        dyn(oldObject).metadata.?generation.orValue(0) > 0 &&
        !$hasRecord";
    // A value is put into the regular expression only if it equals a written one, and so is harmless.
    let owners = r#"
        [['maxSurge', 'maxUnavailable'].transformList(k, name,
          size(variables.record) > 0 && variables.current[k] == variables.written[k] && (
            variables.isRecordFresh || !(
              variables.isSentWhole || variables.newlyApplied[k] ||
              variables.lastApplied.matches('"' + name + '":"?' + variables.current[k] + '"?[,}]')))
            ? string(variables.record[k]) : string(variables.current[k]))
        ].map(values, values.all(value, value$isZero) ? ['25%', values[1]] : values)[0]"#;
    vec![
        variable(
            "current",
            "$isRolling\n  ? [$surge,\n     $unavailable]\n  : ['25%', '25%']",
        ),
        Variable::new(
            "written",
            values_for("variables.record[2]", "variables.record"),
        ),
        variable("newlyApplied", newly_applied),
        variable("lastApplied", last_applied),
        variable("isSentWhole", is_sent_whole),
        variable("owners", owners),
    ]
}

/// The twin of `Plan::of`. `state` is 'zero', 'surging', or empty for the owner's strategy.
fn plan_variables(options: &Options) -> Vec<Variable> {
    // `variables.devices[i]` lists a pod's devices. Each is asked for `by` 'extended' (resource),
    // 'template' or 'claim'. The last is a ResourceClaim by name, which all replicas share.
    let takes_accelerator = "variables.devices[0].exists(device, 'accelerator' in device.kinds && device.by != 'claim')";
    let is_unsure = "
        variables.devices.map(devices,
          devices.exists(device, device.by == 'template' && size(device.kinds) == 0))";
    let paths = "
        variables.devices.transformList(i, devices,
          [devices.filter(device, 'accelerator' in device.kinds).map(device, device.by == 'extended')].map(isExtended,
            true in isExtended ? (false in isExtended ? '' : 'extended') :
            false in isExtended || variables.hasUnknownTemplate[i] ? 'claim' : '')[0])";
    let may_stop = "
        [variables.owners[1]].map(value,
          !value.matches('^[0-9]{1,9}%?$') ? 0 :
          value.endsWith('%') ? int(value.replace('%', '')) * dyn(object).spec.?replicas.orValue(1) / 100 :
          int(value))[0]";
    let has_large_gang = "
        [dyn(object), dyn(object).spec.template].exists(o,
          [string(o.?metadata.?annotations[?'$gangKey'].orValue(''))].exists(text,
            text.matches('^[0-9]{1,9}$') && int(text) > 1 && int(text) > variables.podsThatMayStop))";
    let was_chosen = if options.keep_explicit {
        "variables.owners[0] != '25%' || variables.owners[1]$isZero"
    } else {
        "false"
    };
    let only_warns = "
        $isSteered ||
        $hasOwner && variables.owners != ['25%', '25%'] ||
        !variables.owners[0]$isZero && (variables.isKeptAsExplicit || variables.hasLargeGang)";
    let state = "
        !($isRolling) || $allowsSurge ||
        variables.isExcepted || variables.onlyWarns ? '' :
        variables.owners[0]$isZero
          ? (variables.takesAccelerator && variables.isStillSurging &&
             !($isTemplateNew) ? 'surging' : '') :
        (variables.isMove || variables.isStillSurging) &&
        (variables.takesAccelerator || variables.hasUnknownTemplate[0] && size(variables.record) > 0) ? 'surging' :
        variables.takesAccelerator ? 'zero' : ''";
    vec![
        variable("takesAccelerator", takes_accelerator),
        variable("hasUnknownTemplate", is_unsure),
        variable("paths", paths),
        variable(
            "isMove",
            "variables.paths in [['extended', 'claim'], ['claim', 'extended']]",
        ),
        variable("podsThatMayStop", may_stop),
        variable("hasLargeGang", has_large_gang),
        variable("isKeptAsExplicit", was_chosen),
        variable("onlyWarns", only_warns),
        variable("state", state),
    ]
}

/// The values and the record that the Deployment is to have. The latter is the twin of `wanted_record`.
fn edit_variables() -> Vec<Variable> {
    let wanted_text = "
        variables.state == '' ? '' :
        ['maxSurge=' + variables.owners[0] + ' maxUnavailable=' + variables.owners[1] +
         ' state=' + variables.state + ' generation='].map(start,
          [variables.storedText].filter(text, text.startsWith(start) && !(true in variables.newlyApplied)) +
          [start + variables.nextGeneration]
        ).map(texts, texts.filter(text, text.matches($recordPattern)) + [''])[0][0]";
    vec![
        Variable::new(
            "wantedValues",
            values_for("variables.state", "variables.owners"),
        ),
        variable("wantedText", wanted_text),
    ]
}

/// The twin of `edits`. A number and a percentage have different types, so each has its own line.
fn patch() -> String {
    let template = "
        $isSteered ||
        // Without a record, there is nothing to put back.
        (variables.isExcepted || !variables.takesAccelerator) &&
        !($isUpdate && (size(variables.record) > 0 || $hasRecord)) ? [] :
        ['maxSurge', 'maxUnavailable'].transformList(k, name,
          $isRolling && variables.wantedValues[k] != variables.current[k],
          variables.wantedValues[k].endsWith('%')
            ? JSONPatch{op: 'add', path: '/spec/strategy/rollingUpdate/' + name, value: variables.wantedValues[k]}
            : JSONPatch{op: 'add', path: '/spec/strategy/rollingUpdate/' + name, value: int(variables.wantedValues[k])}
        ) + (
          !($isUpdate) && variables.wantedValues == variables.current ? [] :
          variables.wantedText == ''
            ? ($hasRecord ? [JSONPatch{op: 'remove', path: $path}] : []) :
          variables.wantedText == variables.recordText ? [] :
          has(dyn(object).metadata.annotations)
            ? [JSONPatch{op: 'add', path: $path, value: variables.wantedText}]
            : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {'$key': variables.wantedText}}])";
    let path = format!("/metadata/annotations/{}", ANNOTATION.replace('/', "~1"));
    expand(&fill(template, &[("path", &cel::string(&path))]))
}

/// Where the rule is enforced, the patch has been made by now, and only what it leaves is reported.
fn findings() -> String {
    let template = r#"
        i > 0 || !($isRolling) || !variables.takesAccelerator || variables.state == 'surging' ? [] :
        variables.current.all(value, value$isZero)
          ? ($isSteered ? [] :
             ['spec.strategy.rollingUpdate.maxSurge: maxSurge and maxUnavailable are both zero, which is invalid; raise one of them']) :
        variables.current[0]$isZero || $allowsSurge ||
        !variables.onlyWarns && (variables.enforcing || variables.state != 'zero') ? [] :
        ['spec.strategy.rollingUpdate.maxSurge: ' +
          (variables.podsThatMayStop > 0
            ? 'the extra pods of a rollout wait for a spare accelerator, which slows it down; '
            : 'a rollout waits for a spare accelerator and can stick; ') +
          (variables.onlyWarns && !variables.isKeptAsExplicit
            ? 'an operator, a release tool or a gang depends on the surge, so keep accelerators spare'
            : 'use maxSurge: 0, or annotate the Deployment $allowKey: "true"')]"#;
    expand(template)
}
