//! Threads and interrupts for one call.

use crate::base::error::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const POLL_MILLISECONDS: u64 = 50;
/// Multiply-adds below which starting threads costs more than it saves.
const PARALLEL_WORK: usize = 1_000_000;

/// The pool belongs to the call, because a global one would hang in a forked child.
pub struct Runtime {
    threads: usize,
    pool: OnceLock<Option<ThreadPool>>,
    pool_in_use: AtomicBool,
    owner: ThreadId,
    is_interrupted: fn() -> bool,
    interrupted: AtomicBool,
    started: Instant,
    next_poll: AtomicU64,
}

impl Runtime {
    /// `is_interrupted` is only ever called on the thread that creates the runtime.
    pub fn new(threads: usize, is_interrupted: fn() -> bool) -> Self {
        Self {
            threads,
            pool: OnceLock::new(),
            pool_in_use: AtomicBool::new(false),
            owner: thread::current().id(),
            is_interrupted,
            interrupted: AtomicBool::new(false),
            started: Instant::now(),
            next_poll: AtomicU64::new(POLL_MILLISECONDS),
        }
    }

    /// Fails once the user has asked for a stop. Cheap enough for every step of a loop.
    pub fn check(&self) -> Result<()> {
        if self.interrupted.load(Relaxed) {
            return Err(Error::Interrupted);
        }
        let now = self.started.elapsed().as_millis() as u64;
        if now >= self.next_poll.load(Relaxed) && thread::current().id() == self.owner {
            self.next_poll.store(now + POLL_MILLISECONDS, Relaxed);
            if (self.is_interrupted)() {
                self.interrupted.store(true, Relaxed);
                return Err(Error::Interrupted);
            }
        }
        Ok(())
    }

    /// Applies `task` to every item, on threads if the total `work` in multiply-adds pays for them.
    /// Results keep the items' order, and the first failing item decides the error.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        work: usize,
        task: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let checked = |item: I| self.check().and_then(|()| task(item));
        let worthwhile = work >= PARALLEL_WORK && items.size_hint().1 != Some(1);
        let Some(pool) = worthwhile.then(|| self.claim_pool()).flatten() else {
            return items.map(checked).collect();
        };
        let results = self.share(pool, items, &checked);
        self.pool_in_use.store(false, Relaxed);
        self.check()?;
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// The pool, unless an outer `map` is using it.
    fn claim_pool(&self) -> Option<&ThreadPool> {
        if self.threads < 2 || self.pool_in_use.swap(true, Relaxed) {
            return None;
        }
        let build = || ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
        self.pool.get_or_init(build).as_ref()
    }

    fn share<I: Send, T: Send>(
        &self,
        pool: &ThreadPool,
        items: impl Iterator<Item = I> + Send,
        task: &(impl Fn(I) -> Result<T> + Sync),
    ) -> Vec<(usize, Result<T>)> {
        let queue = Mutex::new(items.enumerate());
        let failed = AtomicBool::new(false);
        let next = || queue.lock().ok().filter(|_| !failed.load(Relaxed))?.next();
        let drain = || {
            let mut done = Vec::new();
            while let Some((position, item)) = next() {
                let result = task(item);
                failed.fetch_or(result.is_err(), Relaxed);
                done.push((position, result));
            }
            done
        };
        let mut results = pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            for sender in std::iter::repeat_n(sender, pool.current_num_threads()) {
                scope.spawn(move |_| drop(sender.send(drain())));
            }
            let mut done = drain();
            loop {
                match receiver.recv_timeout(Duration::from_millis(POLL_MILLISECONDS)) {
                    Ok(more) => done.extend(more),
                    Err(RecvTimeoutError::Timeout) => drop(self.check()),
                    Err(RecvTimeoutError::Disconnected) => return done,
                }
            }
        });
        results.sort_unstable_by_key(|&(position, _)| position);
        results
    }
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new(1, || false)
    }
}

/// Cuts `0..count` into consecutive ranges of at most `width`.
pub fn blocks(count: usize, width: usize) -> impl Iterator<Item = Range<usize>> + Send {
    (0..count).step_by(width).map(move |start| start..count.min(start + width))
}

/// Fills `cell` once. Threads that race build the same value.
pub fn cached<T>(cell: &OnceLock<T>, build: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = build()?;
    Ok(cell.get_or_init(|| value))
}
