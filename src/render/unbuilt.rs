//! Without `--render`, says which overlays change something that the rules judge.

use std::path::Path;

use crate::manifest::{Inputs, Kustomization};
use crate::notice::Notice;
use crate::policy::Policy;

/// The keys by which a pod or a claim asks for devices through DRA.
const DEVICE_KEYS: [&str; 6] = [
    "claims",
    "deviceClassName",
    "devices",
    "resourceClaimName",
    "resourceClaimTemplateName",
    "resourceClaims",
];

pub fn notices_of_unbuilt_overlays(inputs: &Inputs, policy: &Policy) -> Vec<Notice> {
    let is_device_field = |word: &str| {
        // An image or a file can have a device's word in its name too, so only listed resources count.
        DEVICE_KEYS.contains(&word)
            || (word.contains('/')
                && policy.devices.is_device(word)
                && !policy.devices.of_listed_resource(word).has_unknown())
    };
    let mut notices = Vec::new();
    for file in &inputs.kustomization_files {
        let folder = file.path.as_deref().and_then(Path::parent);
        let kustomization = folder.and_then(Kustomization::in_folder);
        if kustomization.is_some_and(|it| it.patches_mention(is_device_field)) {
            let message = "its patches change device fields, and what it builds was not judged; \
                           check the build with --render";
            notices.push(Notice::new(message).at(file, 0));
        }
    }
    notices
}
