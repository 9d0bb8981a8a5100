//! A creation as far as it can be told from given facts, for a form that answers at once.

use super::entry::decode;
use super::fit::{Market, sizes_and_fit};
use crate::base::decode::{Field, List};
use crate::base::findings::{Code, Report};
use crate::base::yaml::{At, Path, Source};
use crate::compose::Composition;
use crate::gitops::plan::{Impact, compare_pools};
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pulled::Charts;
use crate::live::commands::snapshot::without_credentials;
use crate::live::inputs::{ClusterFacts, CreateArguments, FACTS};
use crate::live::{Arguments, Facts, PoolPreview, Preview};
use crate::model::contract::rules::check_release_of_cluster;
use crate::model::contract::{Capacity, Prices, SizeRow, Surroundings};
use crate::model::names::Region;
use crate::model::request::{Cluster, Request, ValuesReference};
use crate::rules::check::Known;
use crate::rules::manifest::Inventory;

const NOTE: &str = "this covers the pool alone, and goes by the facts that were given; only the \
                    tool's dry run sees the cluster's current image, subnets and objects, its \
                    operator, serving and model cache, the chart's newest version and digest, and \
                    the images to prefetch";

/// Applies the rules of [`create_node_pool`](crate::live::create_node_pool) to given facts instead
/// of a live cluster, and composes the pool's pair.
///
/// It is for a form that answers as the user types. The tool's dry run stays the authority, and
/// the result's [`note`](Preview::note) says what only that can see. `presets` are as for
/// [`find_sizes`](crate::sizes::find_sizes).
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{Arguments, preview_node_pool, read_facts};
/// use gpu_pool_composer::{Code, Source};
/// use serde_json::json;
///
/// let file = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let facts = read_facts(&file)?;
/// let call = json!({"cluster": "wc1", "name": "gpu-chat", "zones": ["us-east-1a"]});
///
/// let preview = preview_node_pool(&Arguments::from(&call), &facts, &[], &Default::default());
/// assert_eq!(preview.findings[0].path, "zones[0]");
/// assert!(preview.pool.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn preview_node_pool(
    arguments: &Arguments,
    facts: &Facts,
    presets: &[Source],
    prices: &Prices,
) -> Preview {
    let (new, mut faults) = decode(arguments);
    let new = &new.unwrap_or_else(CreateArguments::unset);
    faults.append(facts.faults.clone());
    let facts = &facts.known;
    check_target(new, facts, &mut faults);

    let mut report = Report::default();
    let (mut request, before) = draft(new, facts, &mut report);
    let surroundings = surroundings(facts, &request, prices);
    let (cluster, pool) = (request.cluster(), &request.pools()[0]);
    report.append(check(&request, &surroundings));
    if let Some(before) = &before {
        report.allow_as_before(&check(before, &surroundings));
    }
    report.allow(new.allow());
    let region = surroundings.region.clone();
    let market = Market {
        region: region.clone(),
        prices,
        presets,
    };
    let (sizes, preset_fit) = sizes_and_fit(pool, cluster, market, &mut report);
    warn_of_unknown_offerings(cluster, region.as_ref(), &sizes, &mut report);

    let capacity = Capacity::of(&pool.values(cluster), &pool.contract());
    let launchable = capacity.iter().flat_map(Capacity::launchable).collect();

    let has_image = pool.machine_image.get().is_some();
    let is_sound = |report: &Report| has_image && !faults.has_errors() && !report.has_errors();
    if let Some(before) = before.as_ref().filter(|_| is_sound(&report)) {
        check_change(new, before, &request, &mut report);
    }
    withhold_secret(&mut request, &mut report);
    let pool = is_sound(&report).then(|| composed(&request, &surroundings, prices));

    move_to_facts(&mut report, before.is_none(), &mut faults);
    Preview {
        findings: arguments.findings(faults, report.finish(&[])),
        note: NOTE.into(),
        region,
        sizes,
        launchable,
        preset_fit,
        pool: pool.flatten(),
    }
}

/// The facts of another cluster would give a verdict on the wrong one.
fn check_target(new: &CreateArguments, facts: &ClusterFacts, faults: &mut Report) {
    let cluster = facts.cluster();
    let mut compare = |argument: &'static str, asked: Option<&str>, known: Option<&str>| {
        if let (Some(asked), Some(known)) = (asked, known)
            && asked != known
        {
            let message = format!("the facts are for {argument} {known}, not for {asked}");
            faults
                .error(Code::Conflict, argument, message)
                .help("give the facts of the cluster that is meant");
        }
    };
    compare("cluster", new.cluster.text(), cluster.name.text());
    let namespace = cluster.organization.get();
    let namespace = namespace.map(|_| cluster.effective_namespace());
    let namespace = namespace.as_ref().map(AsRef::as_ref);
    compare("namespace", new.namespace.text(), namespace);
}

/// The pool's request as it is to be, and the present one if the cluster has the pool.
fn draft(
    new: &CreateArguments,
    facts: &ClusterFacts,
    report: &mut Report,
) -> (Request, Option<Request>) {
    let mut draft = draft_pool(
        PoolFacts::given(facts, new),
        new,
        &Charts::default(),
        report,
    );
    if draft.before.is_some() {
        let message = "the cluster has a pool of this name, so the call changes that one";
        report
            .warning(Code::AlreadyInstalled, "pools[0].name", message)
            .help("to add a pool, choose another name");
    } else {
        if facts.image_for_new_pools().is_none() && !facts.machine_image.is_given() {
            let message = "the facts name no machine image, so the pool cannot be composed";
            report
                .warning(Code::NotSeen, "pools[0].machineImage", message)
                .help_with_image("name one");
        }
        if facts.pools_have_secrets() {
            let secret = draft.pool.name().values_secret(facts.cluster().name());
            draft.pool.values_from =
                List::from_iter([ValuesReference::to_credentials(secret)]).into();
        }
    }
    draft.cluster.region = facts.region();
    (draft.request(), draft.before)
}

fn check(request: &Request, surroundings: &Surroundings) -> Report {
    let mut report = request.report_given(&Known::LIVE);
    let (cluster, pool) = (request.cluster(), &request.pools()[0]);
    let mut in_cluster = pool.check_surroundings(0, cluster, surroundings);
    if let Some(control_plane) = cluster.control_plane_version.get() {
        check_release_of_cluster(
            control_plane,
            &At::Start("cluster.controlPlaneVersion"),
            &mut in_cluster,
        );
        in_cluster.append(pool.check_skew(0, control_plane));
    }
    in_cluster.name_subjects(|path| request.subject_at(path));
    report.append(in_cluster);
    report
}

fn surroundings(facts: &ClusterFacts, request: &Request, prices: &Prices) -> Surroundings {
    let of_zones = || request.pools()[0].zones().first().map(Region::from);
    Surroundings {
        region: request.cluster().region().cloned().or_else(of_zones),
        replicas: facts.installed().surroundings().replicas,
        // The tool takes the slim runtime away from a cluster that gets T4s.
        has_slim_runtime: false,
        prices: prices.clone(),
        is_checked_live: false,
    }
}

/// A region with a typing slip still has the form of one.
fn warn_of_unknown_offerings(
    cluster: &Cluster,
    region: Option<&Region>,
    sizes: &[SizeRow],
    report: &mut Report,
) {
    let is_refused = cluster.region.is_given() && cluster.region().is_none();
    if is_refused || sizes.iter().all(|size| size.offered.is_some()) {
        return;
    }
    let (gap, help) = match region {
        Some(region) => (
            format!("nothing is known of {region}"),
            "check its spelling",
        ),
        None => ("the region is not known".into(), "name it, or a zone"),
    };
    let message = format!("{gap}, so it is unchecked whether it offers the sizes");
    report
        .warning(Code::NotSeen, "cluster.region", message)
        .help(help);
}

fn check_change(new: &CreateArguments, before: &Request, after: &Request, report: &mut Report) {
    let releases = |request| Inventory::new(Composition::unchecked([request]).manifests()).releases;
    for pool in compare_pools(&releases(before), &releases(after)) {
        pool.require_consent(false, report);
        // The tool's plan tells what was consented to. A preview has none, so a warning does.
        if new.allow_node_replacement.is_on() && pool.impact == Impact::ReplacesNodes {
            report.allow([Code::ReplacesNodes]);
        }
    }
    // That needs consent only on a pool that has nodes, which the facts do not tell.
    report.allow([Code::MayReplaceNodes]);
}

fn withhold_secret(request: &mut Request, report: &mut Report) {
    let had_credentials = without_credentials(request, true);
    if had_credentials || request.pools()[0].refers_to_own_secret(request.cluster()) {
        let message = "the pair takes the cluster's credentials from a Secret, which is left out";
        report
            .warning(Code::SecretWithheld, "cluster", message)
            .help("the tool writes it; without the tool, compose a request that holds them");
    }
}

fn composed(request: &Request, around: &Surroundings, prices: &Prices) -> Option<PoolPreview> {
    let composition = Composition::unchecked([request]);
    let (pool, mut summary) = (
        request.pools().first()?,
        composition.pools().first()?.clone(),
    );
    summary.update(around);
    summary.cost.reprice(prices);
    Some(PoolPreview {
        summary,
        chart_version: pool.chart().version().clone(),
        chart_digest: pool.chart().digest().cloned(),
        machine_image: pool.machine_image().clone(),
        zones: pool.zones().to_vec(),
        yaml: composition.to_yaml(),
        manifests: composition.objects,
    })
}

/// The tool puts these findings at `cluster`. A form has a field for each fact.
fn move_to_facts(report: &mut Report, is_new: bool, faults: &mut Report) {
    let in_facts = |path: &Path| match path.starts_with("cluster") {
        true => Some(Path::from(FACTS).join(path)),
        false if is_new && path.ends_with("machineImage") => {
            Some(Path::from(FACTS).key("machineImage"))
        }
        false => None,
    };
    for draft in report.drafts() {
        if let Some(path) = in_facts(&draft.path) {
            faults.push(draft.clone()).path = path;
        }
    }
    report.retain(|draft| in_facts(&draft.path).is_none());
}
