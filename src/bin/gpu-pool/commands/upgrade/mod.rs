//! `gpu-pool upgrade`: its arguments, and its two ways.

mod arguments;
mod files;
mod live;
mod watch;

pub use arguments::Upgrade;

use crate::report::Outcome;

impl Upgrade {
    pub fn run(self) -> Outcome {
        match self.live {
            true => live::run(&self),
            false => files::run(&self),
        }
    }
}
