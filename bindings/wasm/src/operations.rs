//! One entry for each operation of the core.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gpu_pool_composer::contract::{Accelerator, Instance, PoolSummary, check_values};
use gpu_pool_composer::names::{ChartVersion, VersionRange};
use gpu_pool_composer::objects::Object;
use gpu_pool_composer::pin::{Pinning, ResolvedChart};
use gpu_pool_composer::request::{Discovery, GpuPool, Request, Scheduling, Toleration, request_schema, values_schema};
use gpu_pool_composer::{Findings, Imported, check, compose, import, live, plan, vultr};
use serde::Serialize;

use crate::arguments::{Arguments, Failure};

#[derive(Serialize)]
struct Done<T> {
    result: T,
}

#[derive(Serialize)]
struct Composed<'a> {
    objects: &'a [Object],
    pools: &'a [PoolSummary],
    warnings: &'a Findings,
}

#[derive(Serialize)]
struct Requests<'a> {
    requests: &'a [Request],
    /// The file that holds them, in base64.
    content: String,
    warnings: &'a Findings,
}

#[derive(Serialize)]
struct Offer {
    name: Accelerator,
    family: &'static str,
    instances: Vec<Instance>,
}

#[derive(Serialize)]
struct Placement {
    toleration: Option<Toleration>,
    scheduling: Option<Scheduling>,
    discovery: Discovery,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VultrPool<'a> {
    content: String,
    gpu_pool: &'a GpuPool,
    warnings: &'a Findings,
}

fn json(value: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::with_capacity(4096);
    serde_json::to_writer(&mut out, value).map(|()| out).unwrap_or_default()
}

fn done(result: impl Serialize) -> Result<Vec<u8>, Failure> {
    Ok(json(&Done { result }))
}

fn requests(imported: &Imported) -> Result<Vec<u8>, Failure> {
    done(Requests {
        requests: imported.requests(),
        content: STANDARD.encode(imported.to_yaml()),
        warnings: imported.warnings(),
    })
}

type Operation = fn(&Arguments<'_>) -> Result<Vec<u8>, Failure>;

/// Functions of their own rather than the arms of one, which a host would take long to compile.
const OPERATIONS: &[(&str, Operation)] = &[
    ("compose", |call| {
        let composition = compose(&call.requests()?)?;
        done(Composed { objects: composition.objects(), pools: composition.pools(), warnings: composition.warnings() })
    }),
    ("render", |call| {
        let composition = compose(&call.requests()?)?;
        let mut rendered = composition.render(call.get("format")?)?;
        rendered.warnings = composition.warnings().iter().cloned().chain(rendered.warnings).collect();
        done(rendered)
    }),
    ("updateFolder", |call| {
        let composition = compose(&call.requests()?)?;
        let mut update = composition.update_folder(&call.files("existing")?, call.get("prune")?)?;
        update.warnings = composition.warnings().iter().cloned().chain(update.warnings).collect();
        done(update)
    }),
    ("check", |call| done(check(&call.requests()?))),
    ("checkValues", |call| done(check_values(&call.file()?, &chart_version(call)?))),
    ("requestSchema", |call| done(request_schema(&chart_version(call)?))),
    ("valuesSchema", |call| done(values_schema(&chart_version(call)?))),
    ("accelerators", |_| {
        let offer =
            |name: &Accelerator| Offer { name: *name, family: name.family(), instances: name.instances().collect() };
        done(Accelerator::ALL.iter().map(offer).collect::<Vec<_>>())
    }),
    ("import", |call| requests(&import(&call.files("files")?, &call.get("options")?)?)),
    ("plan", |call| done(Shown::of(&plan::plan(&call.files("old")?, &call.files("new")?)?))),
    ("selectVersion", |call| {
        done(call.get::<VersionRange>("range")?.select(call.get::<Vec<String>>("tags")?.iter().map(String::as_str)))
    }),
    ("pinQueries", |call| done(Pinning::new(&call.file()?, &call.get("options")?)?.queries())),
    ("pin", |call| {
        let answers: Vec<ResolvedChart> = call.get("answers")?;
        let pinned = Pinning::new(&call.file()?, &call.get("options")?)?.finish(&answers)?;
        let content = STANDARD.encode(pinned.content());
        done(Requests { requests: pinned.requests(), content, warnings: pinned.warnings() })
    }),
    ("place", |call| {
        let pool: GpuPool = call.get("gpuPool")?;
        let scheduling = pool.schedule(&call.get("preset")?);
        done(Placement { toleration: pool.toleration(), scheduling, discovery: pool.discovery() })
    }),
    ("backend", |call| {
        let (request, access): (Request, Option<_>) = (call.get("request")?, call.get("access")?);
        done(live::backend(request.cluster(), request.compose()?.pools(), access.as_ref(), &call.get("options")?)?)
    }),
    ("snapshot", |call| requests(&live::snapshot(&call.get("target")?, &call.get("options")?, &call.observations()?)?)),
    ("status", |call| done(live::status(&call.get("target")?, &call.observations()?)?)),
    ("create", |call| {
        changes(&live::create(&call.get("target")?, &call.get("pool")?, &call.get("options")?, &call.observations()?)?)
    }),
    ("apply", |call| {
        let requests = call.requests()?.iter().map(Request::read).collect::<Result<Vec<_>, _>>()?.concat();
        changes(&live::apply(&requests, &call.get("options")?, &call.observations()?)?)
    }),
    ("delete", |call| {
        let pool: Option<_> = call.get("pool")?;
        changes(&live::delete(&call.get("target")?, pool.as_ref(), &call.get("options")?, &call.observations()?)?)
    }),
    ("addVultrPool", |call| {
        let added = vultr::add_pool(&call.file()?, &call.get("pool")?)?;
        done(VultrPool {
            content: STANDARD.encode(&added.content),
            gpu_pool: &added.gpu_pool,
            warnings: &added.warnings,
        })
    }),
];

pub fn answer(call: &[u8]) -> Vec<u8> {
    let answer = Arguments::parse(call).and_then(|call| {
        let name: String = call.get("op")?;
        let found = OPERATIONS.iter().find(|(known, _)| *known == name);
        found.ok_or_else(|| Failure::Invalid(format!("op: there is no {name:?}")))?.1(&call)
    });
    answer.unwrap_or_else(|failure| json(&failure))
}

fn chart_version(call: &Arguments<'_>) -> Result<ChartVersion, Failure> {
    Ok(call.get::<Option<_>>("chartVersion")?.unwrap_or_else(ChartVersion::newest_known))
}

/// A plan with what its methods give.
#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    plan: &'a plan::Plan,
    impact: plan::Impact,
    text: String,
}

fn changes(changes: &live::Changes) -> Result<Vec<u8>, Failure> {
    #[derive(Serialize)]
    struct Decided<'a> {
        plan: Shown<'a>,
        writes: &'a [live::Write],
    }
    done(Decided { plan: Shown::of(&changes.plan), writes: &changes.writes })
}

impl<'a> Shown<'a> {
    fn of(plan: &'a plan::Plan) -> Self {
        Self { plan, impact: plan.impact(), text: plan.to_string() }
    }
}
