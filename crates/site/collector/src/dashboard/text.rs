//! Figures and paths, as people read them.

/// With a comma between thousands.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A difference of shares, with its sign unless it rounds to nothing.
pub fn points(difference: f64) -> String {
    match (100.0 * difference).round() as i64 {
        0 => "0".into(),
        points => format!("{points:+}"),
    }
}

/// Decoded, unless that would hide or reorder any of it.
pub fn readable(path: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, ' '..='~');
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8().ok();
    decoded.filter(|text| text.chars().all(is_plain)).unwrap_or(path.into()).into()
}

/// A line of a ranking.
pub struct Bar {
    pub label: String,
    pub count: i64,
    /// Out of 100, against the largest.
    pub size: i64,
}

pub fn size(count: i64, largest: i64) -> i64 {
    (100 * count + largest - 1) / largest.max(1)
}

pub fn busiest(counts: impl IntoIterator<Item = (String, i64)>, limit: usize) -> Vec<Bar> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| -count);
    counts.truncate(limit);
    let largest = counts.first().map_or(0, |(_, count)| *count);
    counts
        .into_iter()
        .map(|(label, count)| Bar { label, count, size: size(count, largest) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_reads_as_what_it_is_not() {
        assert_eq!([-0.004, 0.2, -0.016].map(points), ["0", "+20", "-2"]);
        let paths = ["/caf%C3%A9%20bar", "/a%E2%80%AEb", "/%FF", "/a%0Ab"];
        assert_eq!(paths.map(readable), ["/café bar", "/a%E2%80%AEb", "/%FF", "/a%0Ab"]);
    }
}
