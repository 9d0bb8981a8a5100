//! A management cluster in memory. It answers the reads of `live` and makes its writes.
//!
//! It copies only what the decisions rely on: resource versions, finalizers, `stringData`, and the
//! record of who wrote a label. The tests in `tests/real` hold the same decisions to a real server.

use std::time::Duration;

use gpu_pool_composer::live::{
    self, Answer, ApplyResult, Arguments, ClusterStatus, LiveOptions, PoolStatus, Read, Reply, Run,
    Step, Target, Write,
};
use gpu_pool_composer::plan::{Action, ObjectPlan, Plan};
use gpu_pool_composer::request::Request;
use gpu_pool_composer::{Findings, Imported};
use serde_json::{Map, Value, json};

use crate::fresh_cluster::{object, objects_of};
use crate::support::*;

pub const NAMESPACE: &str = "org-acme";
pub const BACKEND: &str = "model-backend-kserve-wc1";
pub const NO_CHART_READ: &str = "warning not-seen chartVersion";
pub const A_WHILE_AGO: &str = "2026-01-01T00:00:00Z";

#[derive(Clone)]
pub struct MemoryCluster {
    pub objects: Vec<Value>,
    /// The plurals of the kinds that the account may not read.
    pub forbidden: Vec<&'static str>,
    /// The same for the kinds that it may get and not list.
    pub unlistable: Vec<&'static str>,
    pub options: LiveOptions,
    pub target: Target,
    writes_made: u64,
}

fn plural(kind: &str) -> String {
    let regular = format!("{}s", kind.to_lowercase());
    let plural = regular
        .replace("torys", "tories")
        .replace("policys", "policies");
    plural.replace("classs", "classes")
}

fn identity(object: &Value) -> [&str; 3] {
    let metadata = &object["metadata"];
    [&object["kind"], &metadata["namespace"], &metadata["name"]].map(|text| text.as_str().unwrap())
}

/// Whether the object is served under this version. Cluster API serves two.
fn is_served(object: &Value, api_version: &str) -> bool {
    let stored = object["apiVersion"].as_str().unwrap();
    stored.replace("v1beta2", "v1beta1") == api_version.replace("v1beta2", "v1beta1")
}

impl MemoryCluster {
    /// The cluster `wc1` of the organization `acme`, with no pool yet.
    pub fn new() -> Self {
        let mut cluster = Self::empty();
        for object in objects_of("wc1", NAMESPACE, "agent-platform") {
            cluster.store(object);
        }
        let changes =
            json!({"metadata.uid": UID, "metadata.labels.giantswarm~io/organization": "acme"});
        cluster.edit("Cluster", "wc1", changes);
        cluster
    }

    pub fn empty() -> Self {
        Self {
            objects: Vec::new(),
            forbidden: Vec::new(),
            unlistable: Vec::new(),
            options: LiveOptions::default(),
            target: Target::new("wc1".parse().unwrap()),
            writes_made: 0,
        }
    }

    pub fn with_pools(names: &[&str]) -> Self {
        let mut cluster = Self::new();
        for name in names {
            cluster.create(json!({"name": name})).unwrap();
        }
        cluster
    }

    /// `wc1` as its own management cluster.
    pub fn managing_itself() -> Self {
        let mut cluster = Self::new();
        let values = json!({"data.values": "global: {managementCluster: wc1}"});
        cluster.edit("ConfigMap", "user-values", values);
        cluster
    }

    /// Allows a code in every later call.
    pub fn allow(&mut self, code: &str) {
        self.options.allow.push(code.parse().unwrap());
    }

    /// Adds or replaces an object, as the API server would store it.
    pub fn store(&mut self, mut object: Value) {
        if let Some(Value::Object(texts)) = object.as_object_mut().unwrap().remove("stringData") {
            for (key, text) in texts {
                object["data"][key] = base64(text.as_str().unwrap()).into();
            }
        }
        self.writes_made += 1;
        object["metadata"]["resourceVersion"] = self.writes_made.to_string().into();
        if object["metadata"]["generation"].is_null() {
            object["metadata"]["generation"] = 1.into();
        }
        self.objects
            .retain(|other| identity(other) != identity(&object));
        self.objects.push(object);
        self.objects.sort_by(|a, b| identity(a).cmp(&identity(b)));
    }

    pub fn add(&mut self, api_version: &str, kind: &str, name: &str, rest: Value) {
        self.store(object(api_version, kind, NAMESPACE, name, rest));
    }

    pub fn add_machine_pool(&mut self, name: &str, rest: Value) {
        self.add("cluster.x-k8s.io/v1beta2", "MachinePool", name, rest);
    }

    /// Gives a release and its source the state that Flux's controllers once wrote.
    pub fn replay(&mut self, release: &str, state: &str) {
        for kind in ["OCIRepository", "HelmRelease"] {
            match in_state(self.get(kind, release).clone(), state) {
                Some(object) => self.store(object),
                None => self.remove(kind, release),
            }
        }
    }

    pub fn get(&self, kind: &str, name: &str) -> &Value {
        find(&self.objects, kind, name)
    }

    pub fn edit(&mut self, kind: &str, name: &str, changes: Value) {
        self.store(edited(self.get(kind, name).clone(), changes));
    }

    pub fn remove(&mut self, kind: &str, name: &str) {
        let gone = self.get(kind, name).clone();
        self.objects.retain(|object| *object != gone);
    }

    /// The `kserve` block of a backend's document.
    pub fn backend(&self, name: &str) -> Value {
        let text = &self.get("ConfigMap", name)["data"]["backend.yaml"];
        documents(text.as_str().unwrap())[0]["spec"]["kserve"].clone()
    }

    pub fn values(&self, release: &str) -> &Value {
        &self.get("HelmRelease", release)["spec"]["values"]
    }

    /// The kind and name of everything that carries the cluster's label.
    pub fn owned(&self) -> Vec<String> {
        let is_owned =
            |object: &&Value| object["metadata"]["labels"]["giantswarm.io/cluster"] == "wc1";
        let owned = self.objects.iter().filter(is_owned).map(identity);
        owned
            .map(|[kind, _, name]| format!("{kind} {name}"))
            .collect()
    }

    /// What the objects say, without the server's bookkeeping.
    pub fn content(&self) -> Vec<Value> {
        let content = |object: &Value| json!([identity(object), object["spec"], object["data"]]);
        self.objects.iter().map(content).collect()
    }

    pub fn answer(&self, read: &Read) -> Answer {
        let resource = read.resource.as_str();
        if self.forbidden.contains(&resource)
            || (read.name.is_empty() && self.unlistable.contains(&resource))
        {
            return Answer::Status(403, "forbidden".into());
        }
        let matches = |object: &&Value| {
            let [kind, namespace, name] = identity(object);
            plural(kind) == read.resource
                && is_served(object, &read.api_version)
                && (read.namespace.is_empty() || read.namespace == namespace)
                && (read.name.is_empty() || read.name == name)
        };
        // The items in a list of one of Kubernetes' own kinds do not say what they are.
        let as_sent = |object: &Value| match (&*read.name, &*read.api_version) {
            ("", "v1" | "batch/v1" | "apps/v1") => {
                edited(object.clone(), json!({"kind": null, "apiVersion": null}))
            }
            _ => object.clone(),
        };
        match self
            .objects
            .iter()
            .filter(matches)
            .map(as_sent)
            .collect::<Vec<_>>()
        {
            none if none.is_empty() && !read.name.is_empty() => {
                Answer::Status(404, "not found".into())
            }
            objects => Answer::Objects(objects),
        }
    }

    /// Carries out a run, and returns its result with the writes that it made.
    pub fn carry_out<T>(&mut self, run: Run<T>) -> Result<(T, Vec<Write>), Findings> {
        let mut writes = Vec::new();
        let result = drive(run.with_timeout(Duration::ZERO), |step| match step {
            Step::Read(reads) => Reply::Read(reads.iter().map(|read| self.answer(read)).collect()),
            Step::Write { write, dry_run } => {
                if !dry_run {
                    self.write(&write);
                    writes.push(write);
                }
                accepted()
            }
            _ => panic!("it pulls or sleeps"),
        });
        Ok((result?, writes))
    }

    /// The result of a run, which changes nothing here.
    pub fn run<T>(&self, run: Run<T>) -> Result<T, Findings> {
        Ok(self.clone().carry_out(run)?.0)
    }

    /// What a run would do.
    pub fn plan(&self, run: Run<ApplyResult>) -> Result<Changes, Findings> {
        let (result, writes) = self.clone().carry_out(run)?;
        Changes::of(result.plan, writes)
    }

    /// Makes one write. It panics where a real server would answer with a conflict.
    pub fn write(&mut self, write: &Write) {
        let mut object = write.object.clone();
        let live = self
            .objects
            .iter()
            .find(|live| identity(live) == identity(&object))
            .cloned();
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        assert_eq!(write.resource, plural(identity(&object)[0]));
        assert_eq!(live.is_none(), write.action == Action::Create, "{write}");
        let live = live.unwrap_or_default();
        let is_unconditional = write.action == Action::Delete && version(&object).is_null();
        assert!(
            is_unconditional || version(&object) == version(&live),
            "{write}"
        );
        let metadata = &object["metadata"];
        if metadata["deletionTimestamp"].is_string() && metadata["finalizers"].is_null() {
            self.objects.retain(|object| *object != live);
        } else if write.action != Action::Delete {
            object["metadata"]["managedFields"] = managed_fields(&live, &object);
            self.store(object);
        } else if live["metadata"]["finalizers"].is_array() {
            self.store(edited(
                live,
                json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
            ));
        } else {
            self.objects.retain(|object| *object != live);
        }
    }

    fn make(&mut self, changes: Result<Changes, Findings>) -> Result<Plan, Findings> {
        let changes = changes?;
        changes.writes.iter().for_each(|write| self.write(write));
        Ok(changes.plan)
    }

    fn arguments(&self, rest: Value) -> Arguments {
        Arguments::from(&json!(self.target)).with(&rest)
    }

    pub fn plan_create(&self, pool: Value) -> Result<Changes, Findings> {
        let run = live::create_node_pool(&self.arguments(pool), &self.options, &Default::default());
        let (result, writes) = self.clone().carry_out(run)?;
        Changes::of(result.plan, writes)
    }

    /// Without a pool, it clears a cluster that is gone.
    pub fn plan_delete(&self, pool: Option<&str>) -> Result<Changes, Findings> {
        let Some(pool) = pool else {
            return self.plan(live::clear_gone_cluster(&self.target, &self.options));
        };
        let arguments = self.arguments(json!({"name": pool}));
        let run = live::delete_node_pool(&arguments, &self.options, &Default::default());
        let (result, writes) = self.clone().carry_out(run)?;
        Changes::of(result.plan, writes)
    }

    pub fn create(&mut self, pool: Value) -> Result<Plan, Findings> {
        self.make(self.plan_create(pool))
    }

    pub fn delete(&mut self, pool: &str) -> Result<Plan, Findings> {
        self.make(self.plan_delete(Some(pool)))
    }

    pub fn plan_apply(&self, request: &impl ToString) -> Result<Changes, Findings> {
        let requests = Request::read(&source(request.to_string())[0]).unwrap();
        self.plan(live::apply(&requests, &self.options))
    }

    pub fn apply(&mut self, request: &impl ToString) -> Result<Plan, Findings> {
        self.make(self.plan_apply(request))
    }

    pub fn cluster_status(&self, pool: Option<&str>) -> Result<ClusterStatus, Findings> {
        let pool = pool.map(|name| name.parse().unwrap());
        self.run(live::cluster_status(&self.target, pool.as_ref()))
    }

    pub fn snapshot(&self) -> Result<Imported, Findings> {
        self.run(live::snapshot(&self.target, &self.options))
    }

    pub fn status(&self) -> Result<Vec<PoolStatus>, Findings> {
        Ok(self.cluster_status(None)?.pools)
    }
}

/// A whole change: its plan, and the writes that were made.
#[derive(Debug, Default)]
pub struct Changes {
    pub plan: Plan,
    pub writes: Vec<Write>,
}

impl Changes {
    fn of(plan: Plan, writes: Vec<Write>) -> Result<Self, Findings> {
        assert!(!plan.findings.has_errors(), "{}", plan.findings);
        assert_eq!(writes.len(), plan.objects.len());
        Ok(Self { plan, writes })
    }
}

/// The loop of any host. Only a sleep takes time.
pub fn drive<T>(mut run: Run<T>, mut host: impl FnMut(Step<T>) -> Reply) -> Result<T, Findings> {
    let (mut reply, mut elapsed) = (Reply::Ready, Duration::ZERO);
    loop {
        let step = run.next(reply, elapsed);
        match step {
            Step::Done(outcome) => return outcome,
            Step::Sleep(pause) => elapsed += pause,
            _ => {}
        }
        reply = host(step);
    }
}

pub fn accepted() -> Reply {
    Reply::Written(Answer::Objects(Vec::new()))
}

/// A writer owns the labels and annotations that it sets, changes, or owned before.
fn managed_fields(live: &Value, written: &Value) -> Value {
    let mut owned = Map::new();
    for map in ["labels", "annotations"] {
        let owned_before =
            &live["metadata"]["managedFields"][0]["fieldsV1"]["f:metadata"][format!("f:{map}")];
        let mut keys = Map::new();
        for (key, value) in written["metadata"][map].as_object().into_iter().flatten() {
            let field = format!("f:{key}");
            if live["metadata"][map][key] != *value || owned_before.get(&field).is_some() {
                keys.insert(field, json!({}));
            }
        }
        owned.insert(format!("f:{map}"), keys.into());
    }
    json!([{"manager": Write::FIELD_MANAGER, "fieldsV1": {"f:metadata": owned}}])
}

/// Requires a refusal with an error of this code, whose text has these words.
#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Findings>, code: &str, words: &str) {
    let findings = result.unwrap_err();
    let is_it = |finding: &gpu_pool_composer::Finding| {
        finding.is_error() && finding.code.as_str() == code && finding.to_string().contains(words)
    };
    assert!(
        findings.iter().any(is_it),
        "want {code} with {words:?}, got:\n{findings}"
    );
}

/// Each write as `<action> <kind> <name>`.
pub fn writes_of(plan: &Plan) -> Vec<String> {
    let line = |it: &ObjectPlan| format!("{} {} {}", it.action, it.kind, it.name);
    plan.objects.iter().map(line).collect()
}

/// Requires a warning of this code, whose text has these words.
#[track_caller]
pub fn assert_warns(findings: &Findings, code: &str, words: &str) {
    let is_it = |finding: &gpu_pool_composer::Finding| {
        !finding.is_error() && finding.code.as_str() == code && finding.to_string().contains(words)
    };
    assert!(
        findings.iter().any(is_it),
        "want {code} with {words:?}, got:\n{findings}"
    );
}
