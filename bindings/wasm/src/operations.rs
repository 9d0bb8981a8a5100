//! One function for each operation of the core.

use gpu_pool_composer::contract::{self, Accelerator};
use gpu_pool_composer::internal::wire;
use gpu_pool_composer::names::{ChartVersion, VersionRange};
use gpu_pool_composer::pin::{Pinning, ResolvedChart};
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::request::{self, Request};
use gpu_pool_composer::sizes::{SizeQuery, find_sizes};
use gpu_pool_composer::{
    ComposeOptions, Composition, Findings, Format, PulumiProject, Source, live, vultr,
};

use crate::answer::{Failure, Outcome, done, json};
use crate::arguments::Arguments;
use crate::running;

type Operation = fn(&Arguments<'_>) -> Outcome;

/// This is a table rather than a `match`, because a host is slow to compile one large function.
const OPERATIONS: &[(&str, Operation)] = &[
    ("accelerators", accelerators),
    ("addVultrPool", add_vultr_pool),
    ("apply", running::apply),
    ("backend", backend),
    ("check", check),
    ("checkArguments", check_arguments),
    ("checkRepository", check_repository),
    ("checkValues", check_values),
    ("clearGoneCluster", running::clear_gone_cluster),
    ("clusterStatus", running::cluster_status),
    ("compose", compose),
    ("createNodePool", running::create_node_pool),
    ("deleteNodePool", running::delete_node_pool),
    ("disableModelServing", running::disable_model_serving),
    ("enableModelServing", running::enable_model_serving),
    ("fleetStatus", running::fleet_status),
    ("import", import),
    ("listNodePools", running::list_node_pools),
    ("needs", needs),
    ("next", running::next),
    ("pin", pin),
    ("pinQueries", pin_queries),
    ("place", place),
    ("plan", plan),
    ("planRendered", plan_rendered),
    ("planRepositories", plan_repositories),
    ("portalFields", portal_fields),
    ("previewNodePool", preview_node_pool),
    ("readFacts", read_facts),
    ("reconcileComposite", reconcile_composite),
    ("removal", running::removal),
    ("render", render),
    ("renderJobs", render_jobs),
    ("requestSchema", request_schema),
    ("selectVersion", select_version),
    ("sizes", sizes),
    ("snapshot", running::snapshot),
    ("updateFolder", update_folder),
    ("valuesSchema", values_schema),
];

pub fn answer(call: &[u8]) -> Vec<u8> {
    run(call).unwrap_or_else(|failure| json(&failure))
}

fn run(call: &[u8]) -> Outcome {
    let call = Arguments::parse(call)?;
    let name: String = call.get("op")?;
    match OPERATIONS.iter().find(|(known, _)| *known == name) {
        Some((_, operation)) => operation(&call),
        None => Err(Failure::Invalid(format!("op: there is no {name:?}"))),
    }
}

fn composition(call: &Arguments<'_>) -> Result<Composition, Failure> {
    let mut options = ComposeOptions::default();
    options.prices = call.prices()?;
    Ok(gpu_pool_composer::compose_with(
        &call.requests()?,
        &options,
    )?)
}

fn repository_of(files: Vec<Source>, call: &Arguments<'_>) -> Result<Repository, Failure> {
    let mut repository = Repository::new(files);
    repository.set_prices(&call.prices()?.unwrap_or_default());
    Ok(repository)
}

fn all_warnings(composition: &Composition, of_output: Findings) -> Findings {
    composition
        .warnings()
        .iter()
        .cloned()
        .chain(of_output)
        .collect()
}

fn priced(plan: Plan, call: &Arguments<'_>) -> Result<Plan, Failure> {
    Ok(match call.prices()? {
        Some(prices) => plan.with_prices(&prices),
        None => plan,
    })
}

fn chart_version(call: &Arguments<'_>) -> Result<ChartVersion, Failure> {
    Ok(call
        .get::<Option<_>>("chartVersion")?
        .unwrap_or_else(ChartVersion::newest_known))
}

// Requests and files

fn compose(call: &Arguments<'_>) -> Outcome {
    done(wire::CompositionJson::from(&composition(call)?))
}

fn render(call: &Arguments<'_>) -> Outcome {
    let composition = composition(call)?;
    let project: Option<PulumiProject> = call.get("project")?;
    let mut rendered = match (call.get("format")?, project.as_ref()) {
        (Format::Pulumi, project) => composition.render_pulumi(project)?,
        (format, None) => composition.render(format)?,
        (_, Some(_)) => return Err(Failure::Invalid("project: only Pulumi has one".into())),
    };
    rendered.warnings = all_warnings(&composition, rendered.warnings);
    done(rendered)
}

fn update_folder(call: &Arguments<'_>) -> Outcome {
    let composition = composition(call)?;
    let (existing, prune) = (call.files("existing")?, call.get("prune")?);
    let mut update = match call.get("adopt")? {
        Some(true) => composition.adopt_folder(&existing, prune)?,
        _ => composition.update_folder(&existing, prune)?,
    };
    update.warnings = all_warnings(&composition, update.warnings);
    done(update)
}

fn check(call: &Arguments<'_>) -> Outcome {
    done(repository_of(call.requests()?, call)?.check().findings)
}

fn check_values(call: &Arguments<'_>) -> Outcome {
    done(contract::check_values(&call.file()?, &chart_version(call)?))
}

fn import(call: &Arguments<'_>) -> Outcome {
    let imported = gpu_pool_composer::import(&call.files("files")?, &call.get("options")?)?;
    done(wire::RequestsJson::from(&imported))
}

fn plan(call: &Arguments<'_>) -> Outcome {
    let old = Repository::new(call.files("old")?);
    let new = repository_of(call.files("new")?, call)?;
    let plan = gpu_pool_composer::plan::plan_repositories(&old, &new, &[]);
    let plan = plan.map_err(|verdict| verdict.findings)?;
    done(wire::PlanResult::from(&priced(plan, call)?))
}

fn add_vultr_pool(call: &Arguments<'_>) -> Outcome {
    let added = vultr::add_pool(&call.file()?, &call.get("pool")?)?;
    done(wire::AddedVultrPool::from(&added))
}

// Repositories

fn needs(call: &Arguments<'_>) -> Outcome {
    done(wire::NeedsJson::from(
        call.repository("repository")?.needs(),
    ))
}

fn check_repository(call: &Arguments<'_>) -> Outcome {
    let mut verdict = call.repository("repository")?.check();
    verdict.findings = verdict.findings.allowing(&call.allowed()?);
    done(verdict)
}

fn plan_repositories(call: &Arguments<'_>) -> Outcome {
    let (old, new) = (call.repository("old")?, call.repository("new")?);
    let plan = gpu_pool_composer::plan::plan_repositories(&old, &new, &call.allowed()?);
    let plan = priced(plan.map_err(|verdict| verdict.findings)?, call)?;
    done(wire::PlanResult::from(&plan))
}

fn render_jobs(call: &Arguments<'_>) -> Outcome {
    let (old, new) = (call.repository("old")?, call.repository("new")?);
    let jobs = gpu_pool_composer::plan::render_jobs(&old, &new, &call.allowed()?);
    done(jobs.map_err(|verdict| verdict.findings)?)
}

fn plan_rendered(call: &Arguments<'_>) -> Outcome {
    let (old, new) = (call.repository("old")?, call.repository("new")?);
    let outputs = wire::RenderedChart::into_outputs(call.get("rendered")?);
    let outputs =
        outputs.ok_or_else(|| Failure::Invalid("rendered: some output is not base64".into()))?;
    let plan = gpu_pool_composer::plan::plan_rendered(&old, &new, &call.allowed()?, &outputs);
    let plan = priced(plan.map_err(|verdict| verdict.findings)?, call)?;
    done(wire::PlanResult::from(&plan))
}

// Forms

fn request_schema(call: &Arguments<'_>) -> Outcome {
    done(request::request_schema(&chart_version(call)?))
}

fn values_schema(call: &Arguments<'_>) -> Outcome {
    done(request::values_schema(&chart_version(call)?))
}

fn accelerators(_: &Arguments<'_>) -> Outcome {
    let offers = Accelerator::ALL
        .iter()
        .copied()
        .map(wire::AcceleratorOffer::from);
    done(offers.collect::<Vec<_>>())
}

fn sizes(call: &Arguments<'_>) -> Outcome {
    let mut query = match call.get("query")? {
        Some(query) => SizeQuery::try_from(&query)?,
        None => SizeQuery::default(),
    };
    if let Some(files) = call.model_files()? {
        // With an empty list a model was still asked about, and its lack of weights is refused.
        query.model.get_or_insert_default();
        query.model_files = files;
    }
    let prices = call.prices()?.unwrap_or_default();
    done(find_sizes(&query, &call.files("presets")?, &prices)?)
}

// Pinning

fn select_version(call: &Arguments<'_>) -> Outcome {
    let range: VersionRange = call.get("range")?;
    let tags: Vec<String> = call.get("tags")?;
    done(range.select(tags.iter().map(String::as_str)))
}

fn pin_queries(call: &Arguments<'_>) -> Outcome {
    done(Pinning::new(&call.file()?, &call.get("options")?)?.queries())
}

fn pin(call: &Arguments<'_>) -> Outcome {
    let answers: Vec<ResolvedChart> = call.get("answers")?;
    let pinned = Pinning::new(&call.file()?, &call.get("options")?)?.finish(&answers)?;
    done(wire::RequestsJson::from(&pinned))
}

// Serving

fn place(call: &Arguments<'_>) -> Outcome {
    done(wire::PlacementJson::new(
        &call.get("gpuPool")?,
        &call.get("preset")?,
    ))
}

fn backend(call: &Arguments<'_>) -> Outcome {
    let request: Request = call.get("request")?;
    let access: Option<live::ClusterAccess> = call.get("access")?;
    let composition = request.compose()?;
    done(live::backend(
        request.cluster(),
        composition.pools(),
        access.as_ref(),
        &call.get("options")?,
    )?)
}

// Crossplane

fn reconcile_composite(call: &Arguments<'_>) -> Outcome {
    done(live::reconcile_composite(
        &call.get("composite")?,
        &call.get::<Option<_>>("observed")?.unwrap_or_default(),
        &call.get::<Option<Vec<_>>>("found")?.unwrap_or_default(),
        &call.prices()?.unwrap_or_default(),
    )?)
}

// The tools, as far as they read nothing

fn check_arguments(call: &Arguments<'_>) -> Outcome {
    done(live::check_create_arguments(&call.of_tool()?))
}

fn portal_fields(call: &Arguments<'_>) -> Outcome {
    let fields = live::portal_fields(&call.get::<serde_json::Value>("answer")?);
    done(
        fields
            .ok_or_else(|| Failure::Invalid("answer: it is no tool's result or refusal".into()))?,
    )
}

fn read_facts(call: &Arguments<'_>) -> Outcome {
    done(live::read_facts(&call.file()?)?)
}

fn preview_node_pool(call: &Arguments<'_>) -> Outcome {
    let (arguments, facts) = (call.of_tool()?, live::Facts::from(&call.get("facts")?));
    let (presets, prices) = (call.files("presets")?, call.prices()?.unwrap_or_default());
    done(live::preview_node_pool(
        &arguments, &facts, &presets, &prices,
    ))
}
