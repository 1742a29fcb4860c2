//! What `devicegate fix` keeps in a text: comments, values, and the user's own keys.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::program::Folder;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n";
const CLAIM: &str = "apiVersion: resource.k8s.io/v1beta1\nkind: ResourceClaim\n\
                     metadata: {generateName: gpu-}\nspec:\n  devices:\n    requests:\n";
const DEPLOYMENT: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:";
const TEMPLATE: &str =
    "template: {spec: {containers: [{image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}";

#[track_caller]
fn assert_left(text: &str, reason: &str) {
    let output = Folder::new().pipe("fix -", text).exits(1).says(reason);
    assert_eq!(output.stdout, text);
}

#[track_caller]
fn fixed(text: &str) -> String {
    Folder::new().pipe("fix -", text).exits(0).stdout
}

#[test]
fn leaves_a_layout_in_which_a_comment_would_be_lost() {
    for source in [
        "{ # one\n      resourceClaimName: x # two\n      } # three",
        "{resourceClaimName: x # one\n      }",
    ] {
        let text = format!("{POD}  resourceClaims:\n  - name: a\n    source: {source}\n");
        assert_left(&text, "would drop or move a comment");
    }
    let text = format!(
        "{DEPLOYMENT}\n  selector: {{}}\n  strategy:\n    rollingUpdate:\n      \
         maxSurge: >- # one\n        50%\n  {TEMPLATE}\n"
    );
    let output = Folder::new().pipe("fix -", &text);
    assert!(output.stdout.contains("# one"), "{output:?}");
}

#[test]
fn a_new_key_does_not_take_the_comments_of_its_neighbours() {
    let selector = "  selector:\n    matchLabels:\n      app: a\n      # tier: b\n";
    let text = fixed(&format!(
        "{DEPLOYMENT}\n{selector}  # the pod\n  {TEMPLATE}\n"
    ));
    assert!(text.contains(&format!("{selector}  strategy:\n")), "{text}");
    assert!(text.contains("  # the pod\n  template:"), "{text}");

    let flow = format!("{DEPLOYMENT} {{\n  selector: {{}},\n  # the pod\n  {TEMPLATE}\n  }}\n");
    let text = fixed(&flow);
    assert!(text.contains("  # the pod\n  template:"), "{text}");
}

#[test]
fn a_comment_at_the_end_of_a_block_moves_with_that_block() {
    let before = "    - deviceClassName: c\n      name: a\n      selectors:\n        \
                  - cel: {expression: x}\n        # - cel: {expression: z}\n";
    let after = "    - exactly:\n        deviceClassName: c\n        selectors:\n          \
                 - cel: {expression: x}\n          # - cel: {expression: z}\n      name: a\n";
    let text = fixed(&format!("{CLAIM}{before}"));
    assert!(text.ends_with(after), "{text}");
}

#[test]
fn leaves_a_value_whose_tag_would_no_longer_fit() {
    for strategy in ["!!null", "!!null ''", "# later\n    !!null"] {
        let text =
            format!("{DEPLOYMENT}\n  strategy: {strategy}\n  selector: {{}}\n  {TEMPLATE}\n");
        assert_left(&text, "its layout");
    }
}

#[test]
fn adds_no_line_break_to_a_block_scalar_that_ends_the_file() {
    let request = "    - count: 1\n      name: a\n      deviceClassName: c\n      selectors:\n      \
                   - cel:\n          expression: |\n            x";
    assert_left(&format!("{CLAIM}{request}"), "its layout");
}

#[test]
fn tells_objects_with_the_same_name_apart() {
    let shared = format!("{CLAIM}    - &a {{name: a, deviceClassName: c}}\n");
    let plain = format!("{CLAIM}    - {{name: a, deviceClassName: c}}\n");
    let mended = fixed(&plain);
    let documents = |second: &str| format!("{shared}---\n{second}");
    let list = |second: &str| {
        let item = |text: &str| format!("- {}\n", text.trim_end().replace('\n', "\n  "));
        let items = item(&shared) + &item(second);
        format!("apiVersion: v1\nkind: List\nitems:\n{items}")
    };
    for (before, after) in [
        (documents(&plain), documents(&mended)),
        (list(&plain), list(&mended)),
    ] {
        let output = Folder::new().pipe("fix -", before).exits(1);
        assert_eq!(output.says("has a YAML anchor").stdout, after);
    }
}

/// A Deployment with `value` merged into its pod spec.
fn with_in_pod_spec(value: Value) -> Value {
    workload("Deployment", "a", merged(asking(&[], &[]), value))
}

fn with_in_container(value: Value) -> Value {
    let container = merged(json!({"name": "a", "image": "i"}), value);
    with_in_pod_spec(json!({"containers": [container]}))
}

#[test]
fn a_key_in_a_free_form_map_is_the_users_own() {
    let own = json!({"seLinuxChangePolicy": "Recursive"});
    let volume =
        |source| with_in_pod_spec(json!({"volumes": [merged(json!({"name": "v"}), source)]}));
    let term = json!({"labelSelector": {"matchLabels": own}});
    let limits = json!({"resources": {"limits": {"selinuxchangepolicy": 1}}});
    let custom = json!({"template": {"spec": {"containers": [limits]}}});
    for object in [
        merged(
            with_in_pod_spec(json!({})),
            json!({"spec": {"selector": {"matchLabels": own}}}),
        ),
        with_in_pod_spec(json!({"nodeSelector": {"selinuxChangePolicy": "recursive"}})),
        with_in_pod_spec(json!({"overhead": own})),
        with_in_pod_spec(json!({"topologySpreadConstraints": [term]})),
        with_in_container(limits),
        volume(json!({"csi": {"driver": "d", "volumeAttributes": own}})),
        volume(json!({"flexVolume": {"driver": "d", "options": own}})),
        object("example.com/v1", "Database", "a", custom),
    ] {
        let text = object.to_string();
        Folder::new().pipe("check - --fail-on warn", &text).exits(0);
        assert_eq!(fixed(&text), text);
    }
}

#[test]
fn the_same_key_in_a_struct_is_moved() {
    let key = json!({"seLinuxChangePolicy": "Recursive"});
    for object in [
        merged(
            with_in_pod_spec(json!({})),
            json!({"spec": {"template": key}}),
        ),
        with_in_pod_spec(json!({"podSecurityContext": key})),
        with_in_pod_spec(json!({"securityContext": {"seLinuxOptions": key}})),
        with_in_pod_spec(json!({"volumes": [{"name": "v", "csi": key}]})),
        with_in_container(json!({"securityContext": {"seLinuxOptions": key}})),
    ] {
        let text = fixed(&object.to_string());
        assert_eq!(text.matches("seLinuxChangePolicy").count(), 1, "{text}");
        let object: Value = serde_json::from_str(&text).unwrap();
        let context = &object["spec"]["template"]["spec"]["securityContext"];
        assert_eq!(context["seLinuxChangePolicy"], "Recursive");
    }
}

#[test]
fn a_diff_has_one_hunk_for_changes_that_are_close_even_across_objects() {
    let class = |version| format!("kind: DeviceClass\napiVersion: resource.k8s.io/{version}");
    let far = "# a\n".repeat(7);
    let text = format!("{0}\n---\n{0}\n---\n{far}{0}", class("v1beta1"));
    let change = "-apiVersion: resource.k8s.io/v1beta1\n+apiVersion: resource.k8s.io/v1\n";
    let last_change = change.replace('\n', "\n\\ No newline at end of file\n");
    let expected = format!(
        "--- <stdin>\n+++ <stdin>\n@@ -1,8 +1,8 @@\n kind: DeviceClass\n{change} ---\n \
         kind: DeviceClass\n{change} ---\n # a\n # a\n@@ -12,4 +12,4 @@\n # a\n # a\n \
         kind: DeviceClass\n{last_change}"
    );
    let output = Folder::new().pipe("fix - --diff", text).exits(1);
    assert_eq!(output.stdout, expected);
}

#[test]
fn the_diff_of_a_long_list_has_every_change() {
    let item = "- apiVersion: resource.k8s.io/v1beta1\n  kind: DeviceClass\n";
    let text = format!("apiVersion: v1\nkind: List\nitems:\n{}", item.repeat(400));
    let diff = Folder::new().pipe("fix - --diff", &text).exits(1).stdout;
    let side = |marks: [char; 2]| {
        let lines = diff.split_inclusive('\n').skip(3);
        String::from_iter(lines.filter_map(|line| line.strip_prefix(marks)))
    };
    assert_eq!(side([' ', '-']), text);
    assert_eq!(side([' ', '+']), fixed(&text));
}
