//! The ranges of brace expansion: `1..9`, `01..10..3` and `a..f`.

pub struct Sequence {
    pub items: Vec<String>,
    /// False if items are left out, or if the shell would read more into some.
    pub is_exact: bool,
}

impl Sequence {
    /// A range of over `most` numbers gives only its ends.
    pub fn parse(text: &str, most: usize) -> Option<Self> {
        let mut parts = text.splitn(3, "..");
        let (first, last) = (parts.next()?, parts.next()?);
        let step = parts.next().map_or(Ok(1), str::parse::<i64>).ok()?;
        let step = i128::from(step).abs().max(1);
        if let (Ok(from), Ok(to)) = (first.parse::<i64>(), last.parse::<i64>()) {
            let is_padded = |end: &str| {
                let digits = end.trim_start_matches('-');
                digits.len() > 1 && digits.starts_with('0')
            };
            let pads = is_padded(first) || is_padded(last);
            let width = if pads { first.len().max(last.len()) } else { 0 };
            // Formatting panics at a width of 65,536, and a longer number is no shorter to read.
            let spell = |number| format!("{number:0width$}", width = width.min(256));
            let items: Vec<_> = steps(from, to, step).take(most + 1).map(spell).collect();
            return Some(match items.len() <= most && width <= 256 {
                true => Self { items, is_exact: true },
                false => Self { items: vec![first.into(), last.into()], is_exact: false },
            });
        }
        let (&[from], &[to]) = (first.as_bytes(), last.as_bytes()) else { return None };
        if !from.is_ascii_alphabetic() || !to.is_ascii_alphabetic() {
            return None;
        }
        let letters =
            steps(from.into(), to.into(), step).filter_map(|code| u8::try_from(code).ok());
        Some(Self {
            items: letters.map(|letter| char::from(letter).into()).collect(),
            // Between `Z` and `a` lie a backslash and a backtick, which Bash then obeys.
            is_exact: from.is_ascii_lowercase() == to.is_ascii_lowercase(),
        })
    }
}

/// Counts up or down. The numbers are wider than their ends, so that nothing overflows.
fn steps(from: i64, to: i64, step: i128) -> impl Iterator<Item = i128> {
    let (from, to) = (i128::from(from), i128::from(to));
    (0..=(to - from).abs() / step).map(move |index| from + (to - from).signum() * index * step)
}
