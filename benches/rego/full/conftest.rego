package main

import data.devicegate

deny contains message if some message in devicegate.pod_denials(input)

deny contains devicegate.version_message if input.apiVersion in {"resource.k8s.io/v1beta1", "resource.k8s.io/v1alpha3"}

warn contains devicegate.deprecation_message if input.apiVersion == "resource.k8s.io/v1beta2"

warn contains message if some message in devicegate.pod_warnings(input)

warn contains devicegate.surge_message if devicegate.surges(input)
