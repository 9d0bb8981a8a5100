//! cluster-manager's tools, on a management and a workload cluster in memory.

mod adoption;
mod apply;
mod arguments;
mod cache;
mod charts;
mod commit;
mod commit_property;
mod consent;
mod faults;
mod following;
mod guards;
mod installation;
mod latency;
mod phases;
mod portal;
mod preview;
mod result;
mod rollout;
mod serving;
mod serving_by_itself;
mod settings;
mod stops;
mod teardown;
