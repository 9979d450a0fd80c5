//! Spreads the same work on many sessions over the cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::logging::OrLog;

const MAX_THREADS: usize = 8;

/// The results for `0..count`, in order. The calling thread works too, and does it all if no other
/// can be started.
pub fn map<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    // Counting the cores costs more than most commands take.
    if count < 2 {
        return (0..count).map(job).collect();
    }
    // Each thread takes the next index, since the jobs can differ much in size.
    let next = AtomicUsize::new(0);
    let work = || {
        let mut results: Vec<(usize, T)> = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            if index >= count {
                return results;
            }
            results.push((index, job(index)));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MAX_THREADS).min(count);
    let mut results = thread::scope(|scope| {
        let mut workers = Vec::new();
        for number in 1..threads {
            let builder = thread::Builder::new().name(format!("worker {number}"));
            workers.extend(builder.spawn_scoped(scope, work).or_log("start a worker"));
        }
        let mut results = work();
        for worker in workers {
            match worker.join() {
                Ok(more) => results.extend(more),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
