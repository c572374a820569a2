//! iCalendar and vCard.

use super::{IDENTIFIERS, Swap};
use crate::find::Finder;
use crate::spelling::Spelling;

/// Where the property ends that starts at `start`: at a line that is not folded.
fn property_end(source: &str, start: usize) -> (usize, bool) {
    let first = source[start..].split([':', '\n']).next().unwrap_or_default();
    let is_printable = first.to_ascii_lowercase().contains("quoted-printable");
    let mut ends = source[start..].match_indices('\n').map(|(at, _)| start + at + 1);
    let goes_on = |end: &usize| {
        source[*end..].starts_with([' ', '\t'])
            || is_printable && source[..*end].trim_end_matches(['\r', '\n']).ends_with('=')
    };
    (ends.find(|end| !goes_on(end)).unwrap_or(source.len()), is_printable)
}

pub fn in_cards(source: &str, finder: Finder) -> Vec<Swap> {
    let (mut swaps, mut start) = (Vec::new(), 0);
    while start < source.len() {
        let (end, is_printable) = property_end(source, start);
        let (line, mut is_quoted) = (&source[start..end], false);
        // As in `item1.TEL;TYPE=work:…`
        let name = line.split([';', ':']).next().unwrap_or_default();
        let name = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let colon = line.find(|letter| {
            is_quoted ^= letter == '"';
            letter == ':' && !is_quoted
        });
        let at = colon.map_or(line.len(), |colon| colon + 1);
        let parts = [(0, &line[..colon.unwrap_or(at)]), (at, &line[at..])];
        for (at, part) in
            parts.into_iter().filter(|_| !IDENTIFIERS.contains(&&*name) && name != "photo")
        {
            let is_coded = is_printable && at > 0;
            let spelling =
                if is_coded { Spelling::quoted_printable(part) } else { Spelling::unfolded(part) };
            let finds = finder.find_spelled(&name, &spelling).into_iter();
            swaps.extend(finds.map(|find| Swap::new(part, find).at(start + at)));
        }
        start = end;
    }
    swaps
}
