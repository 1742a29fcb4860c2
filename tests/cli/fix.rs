//! `devicegate fix`.

use std::os::unix::fs::PermissionsExt;

use crate::check::{example, utf16};
use crate::support::program::Folder;

const CLAIM: &str = "apiVersion: resource.k8s.io/VERSION\nkind: ResourceClaim\nmetadata: {name: a}\nspec:\n  devices:\n    requests:\n";
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n";

#[track_caller]
fn assert_fixed(before: &str, after: &str) {
    let before = before.replace("VERSION", "v1beta1");
    let after = after.replace("VERSION", "v1");
    for ending in ["\n", "\r\n"] {
        let folder = Folder::new();
        folder.write("a.yaml", before.replace('\n', ending));
        folder.run("fix a.yaml").exits(0);
        assert_eq!(folder.read("a.yaml"), after.replace('\n', ending));
        folder
            .run("fix a.yaml --diff")
            .exits(0)
            .says("Would mend 0");
    }
}

#[test]
fn nests_requests_in_any_layout() {
    for (before, after) in [
        (
            "    - name: a # first\n      # why\n      deviceClassName: c\n\n      selectors:\n      - cel:\n          expression: |\n            x &&\n              y\n    # next\n    - name: b\n      firstAvailable: [{name: x, deviceClassName: c}]\n",
            "    - name: a # first\n      # why\n      exactly:\n        deviceClassName: c\n\n        selectors:\n        - cel:\n            expression: |\n              x &&\n                y\n    # next\n    - name: b\n      firstAvailable: [{name: x, deviceClassName: c}]\n",
        ),
        (
            "    - count: 2 # two\n      deviceClassName: c\n      # its name\n      name: a # a\n      tolerations: []",
            "    - exactly:\n        count: 2 # two\n        deviceClassName: c\n        tolerations: []\n      # its name\n      name: a # a",
        ),
        (
            "    - name: a\n      exactly:\n      deviceClassName: c\n",
            "    - name: a\n      exactly:\n        deviceClassName: c\n",
        ),
        (
            "    - deviceClassName: ''\n      firstAvailable: [{name: x, deviceClassName: c}]\n",
            "    - firstAvailable: [{name: x, deviceClassName: c}]\n",
        ),
        (
            "    - {count: 2, name: a, deviceClassName: c} # flow\n",
            "    - {exactly: {count: 2, deviceClassName: c}, name: a} # flow\n",
        ),
    ] {
        assert_fixed(&format!("{CLAIM}{before}"), &format!("{CLAIM}{after}"));
    }
}

#[test]
fn json_stays_json_and_kyaml_stays_kyaml() {
    let json = |version: &str, request: serde_json::Value| {
        let claim = serde_json::json!({"apiVersion": format!("resource.k8s.io/{version}"), "kind": "ResourceClaim", "spec": {"devices": {"requests": [request]}}});
        format!("{claim:#}\n")
    };
    let fields = serde_json::json!({"count": 2, "deviceClassName": "c"});
    let flat = crate::support::objects::merged(fields.clone(), serde_json::json!({"name": "a"}));
    assert_fixed(
        &json("v1beta1", flat),
        &json("v1", serde_json::json!({"name": "a", "exactly": fields})),
    );

    let kyaml = "---\n{\n  apiVersion: \"apps/v1\",\n  kind: \"Deployment\",\n  spec: {\n    selector: {},\nSTRATEGY    template: {spec: {containers: [{image: \"i\", resources: {limits: {nvidia.com/gpu: 1}}}]}},\n  },\n}\n";
    let strategy = "    strategy: {\n      rollingUpdate: {\n        maxSurge: 0,\n      },\n      type: RollingUpdate,\n    },\n";
    assert_fixed(
        &kyaml.replace("STRATEGY", ""),
        &kyaml.replace("STRATEGY", strategy),
    );
}

#[test]
fn flattens_slices_and_sources() {
    let slice = "apiVersion: 'resource.k8s.io/VERSION'\nkind: ResourceSlice\nspec:\n    devices:\n";
    assert_fixed(
        &format!(
            "{}    -   basic: # from the driver\n            capacity:\n                memory: 1Gi # all\n        name: a\n    -   name: b\n        basic: {{}}\n",
            slice.replace("VERSION", "v1alpha3")
        ),
        &format!(
            "{slice}    -   # from the driver\n        capacity:\n            memory: # all\n                value: \"1Gi\"\n        name: a\n    -   name: b\n"
        ),
    );
    assert_fixed(
        &format!(
            "{POD}  resourceClaims:\n  - name: a\n    source:\n      resourceClaimName: a # shared\n  - name: b\n    source: {{resourceClaimName: b}}\n  - {{name: c, source: {{resourceClaimName: c}}}}\n"
        ),
        &format!(
            "{POD}  resourceClaims:\n  - name: a\n    resourceClaimName: a # shared\n  - name: b\n    resourceClaimName: b\n  - {{name: c, resourceClaimName: c}}\n"
        ),
    );
}

#[test]
fn sets_max_surge_wherever_the_strategy_stops() {
    let with = |strategy: &str| {
        example("surging-deployment.yaml").replace("  template:", &format!("{strategy}  template:"))
    };
    for (before, after) in [
        (
            "",
            "  strategy:\n    type: RollingUpdate\n    rollingUpdate:\n      maxSurge: 0\n",
        ),
        (
            "  strategy: # later\n",
            "  strategy: # later\n    type: RollingUpdate\n    rollingUpdate:\n      maxSurge: 0\n",
        ),
        (
            "  strategy: {}\n",
            "  strategy: {rollingUpdate: {maxSurge: 0}}\n",
        ),
        (
            "  strategy: {rollingUpdate: {maxSurge: '1'}}\n",
            "  strategy: {rollingUpdate: {maxSurge: 0}}\n",
        ),
        (
            "  strategy:\n    type: RollingUpdate # default\n",
            "  strategy:\n    type: RollingUpdate # default\n    rollingUpdate:\n      maxSurge: 0\n",
        ),
        (
            "  strategy:\n    rollingUpdate:\n      maxSurge: \"50%\" # fast\n      maxUnavailable: 0\n",
            "  strategy:\n    rollingUpdate:\n      maxSurge: 0 # fast\n      maxUnavailable: 1\n",
        ),
    ] {
        assert_fixed(&with(before), &with(after));
    }
}

#[test]
fn moves_and_recases_the_change_policy() {
    let containers = "  containers:\n  - name: a\n    image: i\n";
    for (before, after) in [
        (
            "  seLinuxChangePolicy: recursive # why\n  a: b\n",
            "  securityContext:\n    seLinuxChangePolicy: Recursive # why\n  a: b\n",
        ),
        (
            "  securityContext: {seLinuxChangePolicy: mountoption}\n  seLinuxChangePolicy: MountOption\n",
            "  securityContext: {seLinuxChangePolicy: MountOption}\n",
        ),
        (
            "  securityContext:\n    selinuxChangePolicy: 'recursive' # why\n",
            "  securityContext:\n    seLinuxChangePolicy: 'Recursive' # why\n",
        ),
        (
            "    securityContext:\n      seLinuxChangePolicy: Recursive\n  securityContext: {runAsUser: 1}\n",
            "    securityContext: {}\n  securityContext: {seLinuxChangePolicy: Recursive, runAsUser: 1}\n",
        ),
    ] {
        assert_fixed(
            &format!("{POD}{containers}{before}"),
            &format!("{POD}{containers}{after}"),
        );
    }
}

#[test]
fn reports_and_leaves_what_it_cannot_mend_safely() {
    let claim = CLAIM.replace("VERSION", "v1beta1");
    for (before, code, why) in [
        (CLAIM.replace("VERSION", "v1alpha2"), 1, "another model"),
        (format!("{claim}    - &r {{name: a, deviceClassName: c}}\nx: *r\n"), 1, "anchor"),
        (format!("x: &r {{deviceClassName: c}}\n{claim}    - <<: *r\n      name: a\n"), 1, "anchor"),
        (format!("{claim}  controller: c\n"), 1, "spec.controller has no successor"),
        (
            format!(
                "{POD}  containers: []\n  seLinuxChangePolicy: Recursive\n  securityContext: {{seLinuxChangePolicy: MountOption}}\n"
            ),
            1,
            "which value",
        ),
        (
            format!(
                "{POD}  resourceClaims: [{{name: a, resourceClaimName: b, source: {{resourceClaimName: c}}}}]\n"
            ),
            1,
            "overwrite",
        ),
        (
            "apiVersion: resource.k8s.io/v1beta1\nkind: DeviceClassList\nitems: [{metadata: {name: a}}]\n"
                .to_owned(),
            1,
            "from its list",
        ),
        (
            format!(
                "{claim}    - {{\n      count: 1, # one\n      name: a, # two\n      deviceClassName: c # three\n      }}\n"
            ),
            1,
            "its layout",
        ),
        (
            example("surging-deployment.yaml")
                .replace("replicas: 3", "strategy: {rollingUpdate: {maxSurge: '__SURGE__'}}"),
            1,
            "must fill it in",
        ),
        (format!("{claim}    - {{name: a, exact: {{deviceClassName: c}}}}\n"), 1, "misspelt"),
        (
            format!("{claim}    - {{count: 2, exactly: {{deviceClassName: c}}}}\n"),
            1,
            "what count means beside",
        ),
        (format!("{claim}---\n[\n"), 2, "with an error in it"),
        (format!("{claim}---\n{POD}  containers: one\n"), 2, "with an error in it"),
        (
            claim.replace("name: a", "annotations: {waive.devicegate.io/dra-api: why}"),
            2,
            "with an error in it",
        ),
    ] {
        let folder = Folder::new();
        folder.write("a.yaml", &before);
        folder.run("fix a.yaml").exits(code).says(why);
        assert_eq!(folder.read("a.yaml"), before);
    }
}

#[test]
fn keeps_other_documents_the_encoding_the_mode_and_links() {
    let other = "# keep\napiVersion:   resource.nvidia.com/v1beta1  \nkind: ComputeDomain # é\n--- # next\n";
    let class = |version| {
        format!("\u{feff}{other}apiVersion: resource.k8s.io/{version}\nkind: DeviceClass\n")
    };
    let folder = Folder::new();
    let path = folder.write("a.yaml", utf16(&class("v1beta2"), false));
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("a.yaml", folder.path("link.yaml")).unwrap();
    folder
        .run("fix link.yaml --diff")
        .exits(1)
        .says("+apiVersion: resource.k8s.io/v1\n");
    assert_eq!(
        std::fs::read(&path).unwrap(),
        utf16(&class("v1beta2"), false)
    );
    folder
        .run("fix link.yaml")
        .exits(0)
        .says("Mended 1 finding in 1 file");
    assert_eq!(std::fs::read(&path).unwrap(), utf16(&class("v1"), false));
    assert!(
        folder.path("link.yaml").is_symlink()
            && std::fs::metadata(&path).unwrap().permissions().mode() & 0o777 == 0o640
    );
    assert_eq!(
        folder.pipe("fix -", class("v1beta1")).exits(0).stdout,
        class("v1")
    );
    let no_object = folder
        .pipe("fix -", "a: 1\n")
        .exits(2)
        .says("found no Kubernetes object");
    assert_eq!(no_object.stdout, "a: 1\n");
}

#[test]
fn mends_the_rest_of_a_list_around_what_it_must_leave() {
    let item = |index: usize, version: &str| {
        let anchor = if index.is_multiple_of(3) {
            "&shared "
        } else {
            ""
        };
        let version = if anchor.is_empty() {
            version
        } else {
            "v1beta1"
        };
        format!(
            "- {anchor}{{apiVersion: resource.k8s.io/{version}, kind: DeviceClass, metadata: {{name: c{index}}}}}\n"
        )
    };
    let list = |version| {
        format!(
            "apiVersion: v1\nkind: List\nitems:\n{}",
            String::from_iter((0..900).map(|index| item(index, version)))
        )
    };
    assert!(
        Folder::new()
            .pipe("fix -", list("v1beta1"))
            .exits(1)
            .says("Mended 600 findings")
            .stdout
            == list("v1")
    );
}
