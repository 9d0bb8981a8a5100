//! Accounts for every pool, and decides which of all that was not seen, or fails, concerns one.

mod failures;
mod ledger;
mod mentions;
mod out_of_sight;
mod overlays;
mod sealed;
mod settling;
mod stakes;
mod unreached;
mod unreadable;

pub(super) use settling::settle;
pub(crate) use stakes::pools_of_vultr;
