//! The pure core behind one JSON-in, JSON-out entry point. `docs/go.md` has the protocol.
//!
//! An instance serves one call at a time: [`input`], write the call there, [`call`], read the
//! answer.
#![deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::unreachable
)]

mod answer;
mod arguments;
mod operations;
mod running;

use std::cell::RefCell;

thread_local! {
    /// The call, and then its answer.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a call of `length` bytes, and returns its address.
// SAFETY: the module is linked by itself, so no other symbol has this name or the next.
#[unsafe(no_mangle)]
pub extern "C" fn input(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Answers the call. The upper half of the result is the answer's address, and the lower half its
/// length.
#[unsafe(no_mangle)]
pub extern "C" fn call() -> u64 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = operations::answer(buffer);
        (buffer.as_ptr() as u64) << 32 | buffer.len() as u64
    })
}
