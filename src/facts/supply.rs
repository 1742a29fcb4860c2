//! Asks whether a pod will get its devices, with the facts as the supply.

use std::sync::{Arc, LazyLock};

use super::fact::Fact;
use super::kinds::claim::ClaimFact;
use super::kinds::device_class::DeviceClassFact;
use super::kinds::node::NodeFact;
use super::kinds::pod::PodFact;
use super::kinds::slice::SliceFact;
use super::kinds::taint_rule::TaintRuleFact;
use super::known::KnownFacts;
use super::stores::GivenSupply;
use crate::fit::{Demand, DeviceUse, Fit, PluginUse, Problem, Supply, SupplyObjects, Usage, Work};

static UNKNOWN_SUPPLY: LazyLock<Arc<Supply>> = LazyLock::new(|| Arc::new(Supply::new(None)));

impl<'a> KnownFacts<'a> {
    /// Whether a pod with this demand gets its devices now. This can take some tens of milliseconds in
    /// a large cluster that is full.
    pub fn fit(self, demand: &Demand) -> Fit {
        self.fit_with(demand, &self)
    }

    /// Like [`Self::fit`], with another view of which devices are in use.
    pub(super) fn fit_with(self, demand: &Demand, usage: &dyn Usage) -> Fit {
        let mut work = Work::for_every_node();
        // A review keeps the facts locked, so it gets far less time.
        if let Some(postponed) = self.postponed {
            if postponed.ask(demand, self.supply()).is_none() {
                return Fit::Unknown("it has not been worked out yet");
            }
            work = Work::for_one_pod();
        }
        let knows_pods = demand.resources.is_empty() || self.knows_all::<PodFact>();
        let knows_usage = knows_pods && self.knows_all::<ClaimFact>();
        let usage = knows_usage.then_some(usage);
        self.supply().fit(demand, usage, &mut work)
    }

    /// Whether files have given a cluster's nodes, and none of its DRA objects. Those may have been left
    /// out, or the cluster may have no driver yet.
    pub fn is_given_without_dra(self) -> bool {
        self.shared.given_supply == Some(GivenSupply::NodesOnly)
    }

    /// The reason why a pod with this demand can never fit, if we are sure of one.
    pub fn reason_never_to_fit(self, demand: &Demand) -> Option<Problem> {
        if demand.is_empty() {
            return None;
        }
        let prospect = match self.postponed {
            Some(postponed) => postponed.ask(demand, self.supply())?,
            None => self.supply().prospect(demand, &mut Work::for_one_pod()),
        };
        let usage = self.knows_all::<ClaimFact>().then_some(&self as &dyn Usage);
        prospect.problem(usage).cloned()
    }

    /// Files that give a supply are taken to give all that uses it, too.
    pub(super) fn knows_all<F: Fact>(self) -> bool {
        self.shared.given_supply.is_some() || self.is_current::<F>()
    }

    /// Taint rules only take devices away, so no `Never` is wrong for want of them.
    fn supply(self) -> &'a Arc<Supply> {
        let is_known = self.knows_all::<NodeFact>()
            && self.knows_all::<SliceFact>()
            && self.knows_all::<DeviceClassFact>()
            && !self.is_stale::<TaintRuleFact>()
            && self.all::<NodeFact>().next().is_some();
        if !is_known {
            return &UNKNOWN_SUPPLY;
        }
        self.shared.supply.get_or_init(|| {
            let objects = SupplyObjects {
                nodes: self.all().map(|NodeFact(it)| it.clone()).collect(),
                slices: self.all().map(|SliceFact(it)| it.clone()).collect(),
                taint_rules: self.all().map(|TaintRuleFact(it)| it.clone()).collect(),
            };
            let is_whole = objects.slices.iter().all(|slice| slice.is_whole());
            Arc::new(Supply::new(is_whole.then_some(objects)))
        })
    }
}

impl Usage for KnownFacts<'_> {
    fn of_pool(&self, driver: &str, pool: &str) -> Vec<DeviceUse<'_>> {
        self.device_uses(driver, pool)
    }

    fn of_plugin(&self, node: &str, resource: &str) -> Vec<PluginUse<'_>> {
        self.plugin_uses(node, resource)
    }
}
