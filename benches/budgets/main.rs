//! Every budget, side by side with what it is measured against. Linux only; needs tmux and script.
//!
//! `cargo bench --bench budgets [-- relay commands unwrapped hosts footprint tools history]`

#![allow(clippy::unwrap_used, reason = "a panic is how this code fails")]

mod agent;
mod commands;
mod footprint;
mod history;
mod hosts;
#[path = "../lab/mod.rs"]
mod lab;
mod relay;
mod tools;
mod unwrapped;

use std::time::Instant;

fn main() {
    if lab::role().is_some() {
        return agent::play();
    }
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: [(&str, fn()); 7] = [
        ("relay", relay::run),
        ("commands", commands::run),
        ("unwrapped", unwrapped::run),
        ("hosts", hosts::run),
        ("footprint", footprint::run),
        ("tools", tools::run),
        ("history", history::run),
    ];
    println!("| | Measured | Budget | Holds |\n|---|---|---|---|");
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            run();
        }
    }
}

fn row(what: &str, measured: String, budget: &str, holds: bool) {
    println!(
        "| {what} | {measured} | {budget} | {} |",
        if holds { "yes" } else { "no" }
    );
}

fn milliseconds(step: impl FnOnce()) -> f64 {
    let began = Instant::now();
    step();
    began.elapsed().as_secs_f64() * 1000.0
}

/// The median of each column. A round takes one sample of each, so that a busy moment hits them alike.
fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let samples: Vec<[f64; N]> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|column| {
        let mut values: Vec<f64> = samples.iter().map(|sample| sample[column]).collect();
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    })
}
