//! The built binary with a real etcd, kube-apiserver, controller manager and scheduler, on loopback.
//! scripts/cluster-suite installs those and runs this. Each test has a control plane of its own.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

#[path = "../support/mod.rs"]
mod support;

mod admission;
mod audit;
mod chart;
mod chart_pods;
mod compatibility;
mod differential;
mod fit;
mod generate;
mod install;
mod kubeconfig;
mod kubectl;
mod migrate;
mod openshift;
mod outage;
mod quotas;
mod release;
mod render;
mod rollouts;
mod running_pods;
mod selinux;
mod static_export;
mod surge;
mod unrequested_gpus;
mod upgrade;
mod verify;
