//! `upgrade` in request files.

use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::registry::Downloads;
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::upgrade::{CurrentImage, FileUpgrade};
use gpu_pool_composer::{Findings, Source};

use super::Upgrade;
use crate::checkout;
use crate::commands::planning;
use crate::commands::shared::{block_on, registry_with};
use crate::report::{self, Outcome};
use crate::writing::read_for_editing;

pub fn run(command: &Upgrade) -> Outcome {
    let registry = registry_with(command.ca_file.as_deref())?;
    let mut renderer = command.rendering.renderer(&registry)?;
    let paths = checkout::request_files(&command.paths)?;
    let (old, locked) = read_for_editing(&paths, command.write)?;
    let refuse = |findings| command.refuse(&findings, &old);

    let upgrade = FileUpgrade::new(&old, &command.options()).map_err(refuse)?;
    let (images, warnings) = current_images(command, &upgrade)?;
    let mut downloads = Downloads::default();
    let charts =
        block_on(registry.resolve_all(upgrade.queries(), &mut downloads))?.map_err(refuse)?;
    let upgraded = upgrade.finish(&images, &charts).map_err(refuse)?;
    // A fault in a file that is not meant must not stand in the way.
    let chosen = || {
        upgraded
            .chosen
            .iter()
            .map(|index| (&old[*index], &upgraded.contents[*index]))
    };
    let new: Vec<Source> = chosen()
        .map(|(it, content)| Source::new(it.name(), content))
        .collect();
    let before = Repository::new(chosen().map(|(it, _)| it.clone()));
    let mut after = Repository::new(new.iter().cloned());
    after.set_validated(downloads.validated());

    let allowed = command.allowances.codes();
    let mut plan = planning::plan(&before, &after, &allowed, renderer.as_mut(), &mut downloads)?
        .map_err(|verdict| command.refuse(&verdict.findings, &new))?;
    plan.findings.extend(downloads.check(&new));
    plan.findings
        .extend(warnings.into_iter().chain(upgraded.warnings));
    let changed: Vec<String> = upgraded
        .changed
        .iter()
        .map(|index| old[*index].name().into())
        .collect();
    command.present(&mut plan, &changed, &new)?;

    let Some(locked) = locked else {
        if !changed.is_empty() {
            report::note(format_args!(
                "nothing was written; --write changes {}",
                changed.join(", ")
            ));
        }
        return command.conclude(&plan, &[], &changed);
    };
    locked.replace(upgraded.contents.iter().map(Vec::as_slice))?;
    for name in &changed {
        report::note(format_args!("wrote {name}"));
    }
    if !plan.is_empty() {
        report::note("no pool changes until the files are composed or applied");
    }
    command.conclude(&plan, &changed, &[])
}

fn current_images(
    command: &Upgrade,
    upgrade: &FileUpgrade,
) -> Outcome<(Vec<CurrentImage>, Findings)> {
    let clusters = upgrade.clusters();
    if let Some(image) = &command.machine_image {
        let given = CurrentImage::new(image.clone(), command.control_plane_version.clone());
        return Ok((vec![given; clusters.len()], Findings::default()));
    } else if clusters.is_empty() {
        return Ok(Default::default());
    }
    let read = async |cluster: ManagementCluster| cluster.current_images(clusters).await;
    command.writing.run(command.output, |_| {}, read)
}
