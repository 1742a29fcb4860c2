//! Tells the kind of a device from its name.
//!
//! A name is first looked up among the listed names. If it is not listed, its words decide: the name
//! `my-gpus` has the word `gpu`, so it stands for an accelerator.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in_devices::BUILT_IN;
use super::device_kind::{DeviceKind, DeviceKinds, Names};
use crate::cel;
use crate::text::glob_matches;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct DeviceTable {
    // The names that the policy file adds to the built-in ones.
    pub added: BTreeMap<DeviceKind, Names>,
}

impl DeviceTable {
    /// The policy's names, and then the built-in ones. The first row that lists a name decides.
    pub fn rows(&self) -> impl Iterator<Item = (DeviceKind, &Names)> {
        let rows = self.added.iter().chain(BUILT_IN.iter());
        rows.map(|(kind, names)| (*kind, names))
    }

    /// The kinds of an extended resource, by the list or else by its words.
    pub fn of_resource(&self, name: &str) -> DeviceKinds {
        self.of_listed_resource(name)
            .or_else(|| self.of_words(name))
    }

    /// The kind of an extended resource, by the list alone.
    pub fn of_listed_resource(&self, name: &str) -> DeviceKinds {
        self.listed(name, |names| &names.resources)
    }

    /// Whether an extended resource is a device, or may be one.
    pub fn is_device(&self, resource: &str) -> bool {
        self.of_resource(resource) != DeviceKinds::NONE
    }

    /// The kind of a DeviceClass or a driver, by the list alone.
    pub fn of_listed_class(&self, name: &str) -> DeviceKinds {
        self.listed(name, |names| &names.classes)
    }

    fn listed(&self, name: &str, patterns_of: fn(&Names) -> &Vec<String>) -> DeviceKinds {
        let matches = |pattern: &String| glob_matches(pattern, name);
        for (kind, names) in self.rows() {
            if patterns_of(names).iter().any(matches) {
                return kind.into();
            }
        }
        DeviceKinds::UNKNOWN
    }

    /// Every kind that has one of its words in the text.
    pub fn of_words(&self, text: &str) -> DeviceKinds {
        let text = text.to_ascii_lowercase();
        let starts = word_starts(&text);
        let is_in_text = |word: &String| has_word_at(&starts, word);
        let kinds = self
            .rows()
            .filter(|(_, names)| names.words.iter().any(is_in_text))
            .map(|(kind, _)| kind.into());
        DeviceKinds::known_among(kinds)
    }

    pub(super) fn lowercase_words(&mut self) {
        for word in self.added.values_mut().flat_map(|names| &mut names.words) {
            word.make_ascii_lowercase();
        }
    }
}

/// Whether one of these lower-case words is in the text, in the sense of [`DeviceTable::of_words`].
pub fn has_any_word(text: &str, words: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    let starts = word_starts(&text);
    words.iter().any(|word| has_word_at(&starts, word))
}

/// A regular expression that finds the same in a text in lower case.
pub fn regex_of_words(words: &[&str]) -> String {
    let words: Vec<String> = words.iter().map(|word| cel::regex_literal(word)).collect();
    let any_word = words.join("|");
    format!("(^|[^a-z0-9])[0-9]*({any_word})s?[0-9]*($|[^a-z0-9])")
}

fn has_word_at(starts: &[&str], word: &str) -> bool {
    let mut rests = starts.iter().filter_map(|start| start.strip_prefix(word));
    rests.any(is_at_word_end)
}

/// The rest of the text from each place where a word may start. That is at the start of the text or
/// after punctuation, and also after any digits that stand there, as in `8nic`.
fn word_starts(text: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    let mut may_start_here = true;
    for (offset, c) in text.char_indices() {
        if may_start_here {
            starts.push(&text[offset..]);
        }
        may_start_here = !c.is_ascii_alphanumeric() || (may_start_here && c.is_ascii_digit());
    }
    starts
}

/// Whether only a plural's `s` and digits stand before the next punctuation or the end of the text.
fn is_at_word_end(rest: &str) -> bool {
    let rest = rest.strip_prefix('s').unwrap_or(rest);
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    !rest.starts_with(|c: char| c.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_whole_parts_without_the_digits_at_their_ends() {
        let table = DeviceTable::default();
        for (text, kinds) in [
            ("8nic-all", "network"),
            ("gpu0", "accelerator"),
            ("all-GPUs", "accelerator"),
            ("gpu-efa-aligned", "accelerator network"),
            ("my-compute-domain", "interconnect"),
            ("default", "unknown"),
            ("migration", "unknown"),
            ("a8nic", "unknown"),
            ("gpu2x", "unknown"),
            ("input", "unknown"),
        ] {
            assert_eq!(table.of_words(text).names().join(" "), kinds, "{text}");
        }
    }

    #[test]
    fn every_vendor_has_its_kind() {
        let table = DeviceTable::default();
        let accelerators = "nvidia.com/gpu nvidia.com/gpu.shared nvidia.com/mig-1g.5gb nvidia.com/pgpu \
            nvidia.com/GA102GL_A10 nvidia.com/gpumem volcano.sh/vgpu-number aliyun.com/gpu-mem amd.com/gpu \
            amd.com/cpx_nps4 gpu.intel.com/i915 intel.com/gpu habana.ai/gaudi npu.intel.com/accel google.com/tpu \
            cloud-tpus.google.com/v3 aws.amazon.com/neuroncore huawei.com/Ascend910B4 hygon.com/dcunum \
            cambricon.com/vmlu iluvatar.ai/BI-V100.vMem metax-tech.com/sgpu mthreads.com/sgpu-core enflame.com/gcu \
            kunlunxin.com/xpu birentech.com/gpu vastaitech.com/va example.com/gpu tencent.com/vcuda-core \
            tke.cloud.tencent.com/qgpu-core baidu.com/v100_32g_cgpu vke.volcengine.com/mgpu-core \
            alibabacloud.com/ppu huawei.com/ascend-310 furiosa.ai/rngd rebellions.ai/ATOM \
            tenstorrent.com/blackhole qualcomm.com/qaic ibm.com/spyre_pf";
        let networks = "nvidia.com/hostdev nvidia.com/mlnxnics nvidia.com/rdma_shared_device_a rdma/hca \
            networking.gke.io.networks/gpu-net.IP vpc.amazonaws.com/efa intel.com/sriov_dpdk \
            nvidia.com/mlnx_ib mellanox.com/cx5 openshift.io/mlxnics openshift.io/intelnics";
        let ignored = "cloud.google.com/pod-slots vpc.amazonaws.com/pod-eni devices.kubevirt.io/kvm github.com/fuse \
            smarter-devices/tun sgx.intel.com/epc gpu.intel.com/i915_monitoring squat.ai/fuse devic.es/tun \
            devic.es/kvm aliyun/eni aliyun/member-eni tke.cloud.tencent.com/eni-ip \
            tke.cloud.tencent.com/direct-eni macvtap.network.kubevirt.io/eth0 ovs-cni.network.kubevirt.io/br1";
        let unknown =
            "nvidia.com/other openshift.io/other qat.intel.com/generic squat.ai/dri devic.es/b70";
        for (names, kinds) in [
            (accelerators, "accelerator"),
            (networks, "network"),
            (ignored, ""),
            (unknown, "unknown"),
        ] {
            for name in names.split_whitespace() {
                assert_eq!(table.of_resource(name).names().join(" "), kinds, "{name}");
            }
        }
    }
}
