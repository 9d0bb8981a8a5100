//! Private folders that are removed again, even if the command is told to end meanwhile.

use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::{fs, io};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use tempfile::TempDir;

/// A folder that only the user can read, since what goes into it may hold Secrets.
pub struct Scratch {
    pub path: PathBuf,
    // Fields are dropped in this order, so the folder is gone before a signal takes effect.
    _folder: TempDir,
    _delay: Delay,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let delay = Delay::begin()?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir()?;
        Ok(Self {
            path: fs::canonicalize(folder.path())?,
            _folder: folder,
            _delay: delay,
        })
    }

    /// An error once the command has been told to end. Work in the folder must then stop.
    pub fn require_running(&self) -> io::Result<()> {
        SIGNALS.require_none()
    }
}

struct Signals {
    /// The number of the signal that has come, or 0.
    received: Arc<AtomicUsize>,
    /// While this is set, a signal ends the command at once, as usual.
    has_no_delay: Arc<AtomicBool>,
    delays: Mutex<usize>,
    is_registered: bool,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (received, has_no_delay) = (Arc::default(), Arc::new(AtomicBool::new(true)));
    let is_registered = [SIGINT, SIGTERM].into_iter().all(|signal| {
        flag::register_usize(signal, Arc::clone(&received), signal as usize).is_ok()
            && flag::register_conditional_default(signal, Arc::clone(&has_no_delay)).is_ok()
    });
    Signals {
        received,
        has_no_delay,
        delays: Mutex::new(0),
        is_registered,
    }
});

impl Signals {
    fn require_none(&self) -> io::Result<()> {
        match self.received.load(Ordering::SeqCst) {
            _ if !self.is_registered => Err(io::Error::other("signals cannot be handled")),
            0 => Ok(()),
            _ => Err(io::ErrorKind::Interrupted.into()),
        }
    }
}

/// As long as one exists, a signal is only noted. It takes effect when the last is dropped.
struct Delay;

impl Delay {
    fn begin() -> io::Result<Self> {
        let mut delays = SIGNALS
            .delays
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        SIGNALS.require_none()?;
        *delays += 1;
        SIGNALS.has_no_delay.store(false, Ordering::SeqCst);
        Ok(Self)
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        let mut delays = SIGNALS
            .delays
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *delays -= 1;
        if *delays == 0 {
            SIGNALS.has_no_delay.store(true, Ordering::SeqCst);
            if let signal @ 1.. = SIGNALS.received.load(Ordering::SeqCst) {
                // It fails only for a signal that it does not know.
                let _ = low_level::emulate_default_handler(signal as c_int);
            }
        }
    }
}
