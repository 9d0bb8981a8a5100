//! cluster-manager's tools, on a management and a workload cluster in memory.

mod apply;
mod arguments;
mod cache;
mod charts;
mod commit;
mod commit_property;
mod consent;
mod faults;
mod guards;
mod installation;
mod phases;
mod preview;
mod result;
mod serving;
mod stops;
mod teardown;
