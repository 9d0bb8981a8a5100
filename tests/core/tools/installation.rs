//! Two clusters in memory, and the loops that a caller runs around the tools' decisions.

use std::cell::RefCell;
use std::collections::BTreeSet;

use gpu_pool_composer::live::{
    self, Answer, Arguments, ClusterStatus, CreateResult, Creation, Decided, DeleteResult,
    Observations, Read, Step, Stop, ToolInputs, WorkloadAccess, Write,
};
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::request::Request;
use gpu_pool_composer::{Code, Finding, Findings};
use serde_json::{Value, json};

use crate::memory_cluster::MemoryCluster;
use crate::support::{edited, source};
use crate::workload_objects::*;

pub const POOL: &str = "wc1-gpu-l4";
pub const SLICE: &str = "wc1-agent-platform";
pub const SERVING: &str = "model-serving";

#[derive(Clone)]
pub struct Installation {
    pub management: MemoryCluster,
    pub workload: MemoryCluster,
    pub access: WorkloadAccess,
    pub inputs: ToolInputs,
    /// Makes every read of the workload cluster fail.
    pub outage: Option<&'static str>,
    /// One read that is answered with this status, each time that it is made.
    pub fault: Option<(Read, u16)>,
    /// Every read that has been asked for.
    pub reads: RefCell<BTreeSet<Read>>,
}

/// The arguments for `gpu-l4` on `wc1`, with changes.
pub fn call(changes: Value) -> Arguments {
    Arguments::from(&edited(
        json!({"cluster": "wc1", "name": "gpu-l4"}),
        changes,
    ))
}

impl Installation {
    /// A cluster with three zones that has all that serving needs.
    pub fn new() -> Self {
        let mut it = Self {
            management: MemoryCluster::new(),
            workload: MemoryCluster::empty(),
            access: WorkloadAccess::Connected,
            inputs: ToolInputs::default(),
            outage: None,
            fault: None,
            reads: RefCell::default(),
        };
        let subnet = |letter| json!({"availabilityZone": format!("eu-central-1{letter}"), "tags": {"giantswarm.io/role": "nodes"}});
        let subnets = json!({"spec.network.subnets": (["a", "b", "c"].map(subnet))});
        it.management.edit("AWSCluster", "wc1", subnets);
        it.management.edit(
            "ConfigMap",
            "user-values",
            json!({"data.values": TRUSTING_VALUES}),
        );
        it.put(definitions());
        it.put(gateway_api());
        it.put([issuer(json!([{"http01": {}}]))]);
        it
    }

    pub fn with_pools(names: &[&str]) -> Self {
        let mut it = Self::new();
        for name in names {
            it.create(json!({"name": name})).unwrap();
        }
        it
    }

    /// Stores objects on the workload cluster.
    pub fn put(&mut self, objects: impl IntoIterator<Item = Value>) {
        objects.into_iter().for_each(|it| self.workload.store(it));
    }

    pub fn decide<T>(
        &self,
        decision: impl Fn(&Observations) -> Result<T, Stop>,
    ) -> Result<T, Findings> {
        let mut seen = Observations::with_access(self.access);
        loop {
            let reads = match seen.step(&decision)? {
                Step::Done(result) => return Ok(result),
                Step::Needs(reads) => reads,
            };
            for read in reads {
                self.reads.borrow_mut().insert(read.clone());
                let fault = self.fault.as_ref().filter(|(faulty, _)| *faulty == read);
                let status = fault.map(|(_, status)| *status);
                let answer = match (read.workload, self.outage) {
                    _ if status == Some(403) => Answer::Forbidden,
                    _ if status == Some(404) => Answer::NotFound,
                    (true, _) if status.is_some() => Answer::Failed("internal error".into()),
                    (false, _) if status.is_some() => {
                        return Err(Finding::error(Code::ClusterUnavailable, "", "500").into());
                    }
                    (false, _) => self.management.answer(&read),
                    (true, None) => self.workload.answer(&read),
                    (true, Some(why)) => Answer::Failed(why.into()),
                };
                seen.insert(read, answer);
            }
        }
    }

    pub fn write(&mut self, write: &Write) {
        match write.workload {
            true => self.workload.write(write),
            false => self.management.write(write),
        }
    }

    pub fn try_create(&self, arguments: &Arguments) -> Result<Creation, Findings> {
        let options = &self.management.options;
        self.decide(|seen| live::create_node_pool(arguments, options, &self.inputs, seen))
    }

    pub fn create(&mut self, changes: Value) -> Result<CreateResult, Findings> {
        let Creation::Decided(decided) = self.try_create(&call(changes))? else {
            panic!("it needs charts");
        };
        decided.writes.iter().for_each(|write| self.write(write));
        Ok(decided.result)
    }

    pub fn plan_delete(&self, changes: Value) -> Result<Decided<DeleteResult>, Findings> {
        let (arguments, options) = (call(changes), &self.management.options);
        self.decide(|seen| live::delete_node_pool(&arguments, options, &self.inputs, seen))
    }

    /// One round.
    pub fn delete(&mut self, changes: Value) -> Result<DeleteResult, Findings> {
        let decided = self.plan_delete(changes)?;
        decided.writes.iter().for_each(|write| self.write(write));
        Ok(decided.result)
    }

    pub fn apply(&mut self, request: &Value) -> Result<Plan, Findings> {
        let requests = Request::read(&source(request)[0])?;
        let changes = self.decide(|seen| live::apply(&requests, &self.management.options, seen))?;
        changes.writes.iter().for_each(|write| self.write(write));
        Ok(changes.plan)
    }

    pub fn status(&self) -> ClusterStatus {
        let target = &self.management.target;
        self.decide(|seen| live::cluster_status(target, None, seen))
            .unwrap()
    }
}

/// The errors, each as `<code> <path>`.
pub fn errors(findings: &Findings) -> Vec<String> {
    let errors = findings.iter().filter(|it| it.is_error());
    errors
        .map(|it| format!("{} {}", it.code, it.path))
        .collect()
}
