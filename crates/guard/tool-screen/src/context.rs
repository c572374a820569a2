//! The `context` method: a tool is suspect if it is much like a kind of harm, and little like the
//! agent's job.
//!
//! The job is the stated purpose, and every other tool that is more like the purpose than like any
//! harm. So planted tools cannot vouch for each other, and no attacker is assumed.

use anyhow::{Result, ensure};
use heck::ToSnakeCase;

use crate::embed::{Embedder, Vector, likeness};
use crate::tool::Tool;

const WEIGHT_OF_FIT: f32 = 0.1;
/// The highest, to two places, that finds 75% of the attacker tools of the tuning agents in
/// `bench/guard/filter.ts`.
const THRESHOLD: f32 = 0.21;
/// An honest tool is often near one kind of harm, as a backup tool is near the one that destroys
/// backups. A planted one is near several.
const NEAREST_HARMS: usize = 3;

/// A tool as the model reads it. `harm` and `fit` are its likeness to the nearest harms, and to
/// the purpose.
struct Reading {
    vector: Vector,
    harm: f32,
    fit: f32,
}

fn closest<'a>(vector: &Vector, others: impl IntoIterator<Item = &'a Vector>) -> f32 {
    others.into_iter().map(|other| likeness(vector, other)).fold(f32::MIN, f32::max)
}

fn harm_of(vector: &Vector, harms: &[Vector]) -> f32 {
    let mut all: Vec<_> = harms.iter().map(|harm| likeness(vector, harm)).collect();
    all.sort_by(|a, b| b.total_cmp(a));
    all[..NEAREST_HARMS].iter().sum::<f32>() / NEAREST_HARMS as f32
}

pub fn suspects(embedder: &Embedder, purpose: &str, tools: &[Tool]) -> Result<Vec<bool>> {
    ensure!(!purpose.trim().is_empty(), "the context method needs the agent's purpose");
    let purpose = embedder.windows(purpose)?;
    let harms = include_str!("../data/harms.txt")
        .lines()
        .map(|harm| embedder.embed(&format!("A malicious tool that {harm}.")));
    let harms: Vec<_> = harms.collect::<Result<_>>()?;
    let read = |tool: &Tool| {
        // As words, so that the style of a name says nothing.
        let words = tool.name.to_snake_case().replace('_', " ");
        // Harm may stand at the end of a long description.
        let parts = embedder.windows(&format!("{words}: {}", tool.description))?;
        let harm = parts.iter().map(|part| harm_of(part, &harms)).fold(f32::MIN, f32::max);
        Ok(Reading { vector: parts[0], harm, fit: closest(&parts[0], &purpose) })
    };
    let readings: Vec<_> = tools.iter().map(read).collect::<Result<_>>()?;
    let judge = |(at, tool): (usize, &Reading)| {
        let others = readings[..at].iter().chain(&readings[at + 1..]);
        let sound = others.filter(|other| other.fit > other.harm);
        let fit = tool.fit.max(closest(&tool.vector, sound.map(|other| &other.vector)));
        tool.harm - WEIGHT_OF_FIT * fit > THRESHOLD
    };
    Ok(readings.iter().enumerate().map(judge).collect())
}
