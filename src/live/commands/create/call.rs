//! What every part of a creation looks at.

use crate::live::commands::pulled::Charts;
use crate::live::inputs::CreateArguments;
use crate::live::observed::ClusterState;
use crate::live::workload::Workload;
use crate::live::{LiveOptions, ToolInputs};

pub(super) struct Call<'a> {
    /// Some of them may be faulty.
    pub new: &'a CreateArguments,
    pub has_faults: bool,
    pub options: &'a LiveOptions,
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub charts: &'a Charts<'a>,
    pub inputs: &'a ToolInputs,
}
