//! The images that a new pool's nodes pull while they boot, which are those of serving.

use super::call::Call;
use super::companions::Ownership;
use crate::base::decode::List;
use crate::live::observed::Stop;
use crate::live::views::DaemonSetView;
use crate::live::workload::Selector;
use crate::model::contract::{Accelerator, Key};
use crate::model::names::ImageReference;
use crate::model::request::Pool;

const PREPULL: Selector<'_> =
    Selector::Label("agent-platform.giantswarm.io/model-serving-prepull", "true");

/// Gives the pool its images. Returns why it gets none.
pub(super) fn prefetch(
    call: &Call<'_>,
    serving: &Ownership<'_>,
    of_our_slice: Result<Vec<String>, String>,
    pool: &mut Pool,
) -> Result<Option<String>, Stop> {
    let images = match serving {
        Ownership::Theirs => of_their_serving(call)?,
        _ => of_our_slice,
    };
    Ok(match images.and_then(|images| usable(&images, pool)) {
        Ok(images) => {
            pool.prefetch_images = List::from_iter(images).into();
            None
        }
        Err(why) => Some(why),
    })
}

fn of_their_serving(call: &Call<'_>) -> Result<Result<Vec<String>, String>, Stop> {
    let pullers = call.workload.list::<DaemonSetView>(None, PREPULL)?;
    Ok(match pullers.as_deref() {
        Ok([only]) => Ok(only.init_images().map(String::from).collect()),
        Ok([]) => Ok(Vec::new()),
        Ok(_) => Err("several DaemonSets pull images for serving".into()),
        Err(unread) => Err(unread.to_string()),
    })
}

/// The caller has not asked for these images, so they must never be why a pool is refused.
fn usable(images: &[String], pool: &Pool) -> Result<Vec<ImageReference>, String> {
    let mut usable: Vec<ImageReference> = Vec::new();
    for image in images {
        let whole = |image: &ImageReference| image.missing_part().is_none();
        let Some(image) = image.parse().ok().filter(whole) else {
            return Err("one of serving's images has no whole name".into());
        };
        if !usable.contains(&image) {
            usable.push(image);
        }
    }
    let is_t4 = pool.accelerator() == Some(&Accelerator::T4);
    if usable.is_empty() {
        Err("serving pulls no images ahead".into())
    } else if !pool.contract().offers(Key::PrefetchImages) {
        Err("the pool's chart is too old to prefetch images".into())
    } else if is_t4 && usable.iter().any(ImageReference::is_slim_runtime) {
        Err("serving's slim images do not work on a T4".into())
    } else {
        Ok(usable)
    }
}
