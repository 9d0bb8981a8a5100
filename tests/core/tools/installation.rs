//! Two clusters in memory, which answer a run as its host would.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use gpu_pool_composer::Findings;
use gpu_pool_composer::live::{
    self, Answer, Arguments, ClusterStatus, CreateResult, DeleteResult, DisableResult,
    EnableResult, ListResult, Read, Reply, Run, Step, ToolInputs, WorkloadAccess, Write,
};
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::request::Request;
use serde_json::{Value, json};

use crate::memory_cluster::{MemoryCluster, accepted, drive};
use crate::support::{documents, edited, source};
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

/// The arguments of a tool that takes no pool.
pub fn on_wc1(rest: Value) -> Arguments {
    Arguments::from(&edited(json!({"cluster": "wc1"}), rest))
}

/// Flux's word that this version of a release's chart runs.
pub fn deployed(version: &str) -> Value {
    json!({"status.history": [{"status": "deployed", "chartVersion": version}]})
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

    fn answer(&self, read: &Read) -> Answer {
        self.reads.borrow_mut().insert(read.clone());
        match (&self.fault, read.workload, self.outage) {
            (Some((faulty, status)), ..) if faulty == read => {
                Answer::Status(*status, "a fault".into())
            }
            (_, false, _) => self.management.answer(read),
            (_, true, None) => self.workload.answer(read),
            (_, true, Some(why)) => Answer::Failed(why.into()),
        }
    }

    /// Does what a step asks for. A sleep changes nothing.
    pub fn reply_to<T>(&mut self, step: Step<T>) -> Reply {
        match step {
            Step::Read(reads) => Reply::Read(reads.iter().map(|read| self.answer(read)).collect()),
            Step::Write { write, dry_run } => {
                if !dry_run {
                    self.write(&write);
                }
                accepted()
            }
            Step::Sleep(_) => Reply::Ready,
            _ => panic!("it needs charts"),
        }
    }

    /// Carries out a run, without waiting for Flux.
    pub fn carry_out<T>(&mut self, run: Run<T>) -> Result<Made<T>, Findings> {
        let (run, mut writes) = (
            run.with_access(self.access).with_timeout(Duration::ZERO),
            Vec::new(),
        );
        let result = drive(run, |step| {
            if let Step::Write {
                write,
                dry_run: false,
            } = &step
            {
                writes.push(write.clone());
            }
            self.reply_to(step)
        })?;
        Ok(Made { result, writes })
    }

    /// The result of a run that only reads.
    pub fn run<T>(&self, run: Run<T>) -> Result<T, Findings> {
        drive(run.with_access(self.access), |step| match step {
            Step::Read(reads) => Reply::Read(reads.iter().map(|read| self.answer(read)).collect()),
            _ => panic!("it does more than read"),
        })
    }

    pub fn write(&mut self, write: &Write) {
        match write.workload {
            true => self.workload.write(write),
            false => self.management.write(write),
        }
    }

    pub fn creation(&self, arguments: &Arguments) -> Run<CreateResult> {
        live::create_node_pool(arguments, &self.management.options, &self.inputs)
            .with_access(self.access)
    }

    pub fn deletion(&self, changes: Value) -> Run<DeleteResult> {
        live::delete_node_pool(&call(changes), &self.management.options, &self.inputs)
            .with_access(self.access)
    }

    /// What a creation would do.
    pub fn try_create(&self, arguments: &Arguments) -> Result<Made<CreateResult>, Findings> {
        self.clone().carry_out(self.creation(arguments))
    }

    pub fn create(&mut self, changes: Value) -> Result<CreateResult, Findings> {
        Ok(self.carry_out(self.creation(&call(changes)))?.result)
    }

    /// What a deletion would do, up to its first wait for Flux.
    pub fn plan_delete(&self, changes: Value) -> Result<Made<DeleteResult>, Findings> {
        self.clone().carry_out(self.deletion(changes))
    }

    /// Up to its first wait for Flux.
    pub fn delete(&mut self, changes: Value) -> Result<DeleteResult, Findings> {
        Ok(self.carry_out(self.deletion(changes))?.result)
    }

    pub fn enable(&mut self, rest: Value) -> Result<EnableResult, Findings> {
        let run = live::enable_model_serving(&on_wc1(rest), &self.management.options, &self.inputs);
        Ok(self.carry_out(run)?.result)
    }

    /// Up to its first wait for Flux.
    pub fn disable(&mut self, rest: Value) -> Result<DisableResult, Findings> {
        let run = live::disable_model_serving(&on_wc1(rest), &self.management.options);
        Ok(self.carry_out(run)?.result)
    }

    pub fn list(&self) -> ListResult {
        let run = live::list_node_pools(&on_wc1(json!({})), &self.management.options, &self.inputs);
        self.run(run).unwrap()
    }

    pub fn has(&self, release: &str) -> bool {
        self.management
            .owned()
            .contains(&format!("HelmRelease {release}"))
    }

    /// Changes the cluster's own values.
    pub fn edit_values(&mut self, changes: Value) {
        let text = &self.management.get("ConfigMap", "user-values")["data"]["values"];
        let values = edited(documents(text.as_str().unwrap()).remove(0), changes);
        self.management.edit(
            "ConfigMap",
            "user-values",
            json!({"data.values": values.to_string()}),
        );
    }

    /// Changes the platform's own release.
    pub fn edit_platform(&mut self, changes: Value) {
        self.management
            .edit("HelmRelease", "agent-platform", changes);
    }

    pub fn apply(&mut self, request: &Value) -> Result<Plan, Findings> {
        let requests = Request::read(&source(request)[0])?;
        Ok(self
            .carry_out(live::apply(&requests, &self.management.options))?
            .result
            .plan)
    }

    pub fn status(&self) -> ClusterStatus {
        self.run(live::cluster_status(&self.management.target, None))
            .unwrap()
    }
}

#[derive(Debug)]
pub struct Made<T> {
    pub result: T,
    pub writes: Vec<Write>,
}

/// The errors, each as `<code> <path>`.
pub fn errors(findings: &Findings) -> Vec<String> {
    let errors = findings.iter().filter(|it| it.is_error());
    errors
        .map(|it| format!("{} {}", it.code, it.path))
        .collect()
}
