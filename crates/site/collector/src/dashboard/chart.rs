//! Requests over time, as columns stacked by kind.

use hedgerow_crawlers::Kind;

use super::figures::Figures;
use crate::error::Error;
use crate::time::HOUR;

pub struct Block {
    pub kind: Kind,
    pub requests: i64,
    /// Out of 100, from the top.
    pub top: f64,
    pub height: f64,
}

pub struct Column {
    pub label: String,
    pub requests: i64,
    pub blocks: Vec<Block>,
}

pub struct Chart {
    pub columns: Vec<Column>,
    /// The kinds that came, with their requests.
    pub kinds: Vec<(Kind, i64)>,
    /// The figure at the top of the scale.
    pub ceiling: i64,
    pub unit: &'static str,
}

/// The least round and even number that is no less than `peak`.
fn ceiling(peak: i64) -> i64 {
    let rounds = (0..18).flat_map(|power| [2, 4, 6, 8, 10].map(|step| step * 10i64.pow(power)));
    rounds.into_iter().find(|round| *round >= peak).unwrap_or(peak)
}

impl Chart {
    /// An empty `name` stands for all.
    pub async fn gather(figures: &Figures<'_>, days: u16, name: &str) -> Result<Self, Error> {
        let (hours, format, unit) =
            if days == 1 { (1, "%H:00", "an hour") } else { (24, "%-d %b", "a day") };
        let first = figures.since * 24 / hours;
        let mut sums = vec![[0; Kind::ALL.len()]; usize::from(days) * 24 / hours as usize];
        for (number, kind, requests) in figures.by_time(name, hours).await? {
            if let Some(sum) = sums.get_mut((number - first) as usize) {
                sum[kind as usize] += requests;
            }
        }
        let ceiling = ceiling(sums.iter().map(|sum| sum.iter().sum()).max().unwrap_or(0));
        let column = |(number, sum): (i64, &[i64; 9])| {
            let start =
                jiff::Timestamp::from_millisecond(number * hours * HOUR).unwrap_or_default();
            let (mut blocks, mut top) = (Vec::new(), 100.0);
            for (kind, requests) in Kind::ALL.into_iter().zip(*sum).filter(|(_, sum)| *sum > 0) {
                let height = 100.0 * requests as f64 / ceiling as f64;
                top -= height;
                blocks.push(Block { kind, requests, top, height });
            }
            Column { label: start.strftime(format).to_string(), requests: sum.iter().sum(), blocks }
        };
        let total = |kind: Kind| (kind, sums.iter().map(|sum| sum[kind as usize]).sum());
        Ok(Self {
            columns: (first..).zip(&sums).map(column).collect(),
            kinds: Kind::ALL.into_iter().map(total).filter(|(_, sum)| *sum > 0).collect(),
            ceiling,
            unit,
        })
    }
}
