//! What every part of a creation looks at.

use super::pulled::Charts;
use crate::live::LiveOptions;
use crate::live::inputs::CreateArguments;
use crate::live::observed::ClusterState;
use crate::live::workload::Workload;

pub(super) struct Call<'a> {
    /// Some of them may be faulty.
    pub new: &'a CreateArguments,
    pub options: &'a LiveOptions,
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub charts: &'a Charts<'a>,
}
