//! Where in the main text a notice goes.
//!
//! A caller walks its page with the selectors here, describes each possible host, and gets them
//! back best first. The selectors use only what both browsers and lol_html support.

use alloc::vec::Vec;

/// Scripts that run. While a page has one besides Hedgerow, a framework may yet hydrate its text.
pub const RUNNING_SCRIPT: &str = "script:not([type*=json i]):not([type=importmap])\
                                  :not([type=speculationrules]):not([data-hedgerow])";

/// The owner's opt-out, for an element and all inside it.
pub const IGNORED: &str = "[data-hedgerow-ignore]";

pub const PARAGRAPH: &str = "p";

/// Hosts for pages that have little or no text in paragraphs.
pub const BLOCK: &str = "div,section,article,main,li,dd";

/// Ranking tells no lengths of text apart beyond this, so a count may stop here.
pub const LONG_TEXT: u32 = 2000;

/// The mass of one character. It has twice that in the main text, and 1 in side text.
const WEIGHT: u32 = 8;

const SHORT_TEXT: u32 = 50;
/// More than a preview quotes, and more than a cell of data holds.
const ARTICLE_TEXT: u32 = 500;
/// A host that ends after more of the main text than this risks an agent's cut.
const EARLY_TEXT: u32 = 1500;

/// No notice goes inside these. The owner's code copies from headings, code, quotes, links and
/// labels; editors would save it; live regions would announce the change; readers skip the
/// hidden.
pub const BARRED: &str = "a,button,label,details,dialog,th,caption,h1,h2,h3,h4,h5,h6,pre,code,\
                          blockquote,figure,svg,[contenteditable],[aria-live],[role=alert],\
                          [role=status],[role=button],[role=link],[role=dialog],[role$=cell],\
                          [role=heading],[hidden],[inert],[popover],[aria-hidden=true]";

/// The owner's code copies from a cell of data too. But older sites lay a whole article out in one.
pub const CELL: &str = "td";

pub const MAIN: &str = "main,article,[role=main]";

/// What article extractors cut away.
pub const SIDE: &str = "nav,header,footer,aside,[role=navigation],[role=banner],[role=contentinfo],\
                        [role=complementary],[id*=comment],.comments";

/// How many paragraphs, and how many blocks, are looked at.
pub const MAX_HOSTS: usize = 200;

/// Agents cut long pages, some at 5,000 characters. Where more than this much stands ahead of the
/// copy in the main text, another goes first in `<body>`. So does one in a `<head>` that holds more
/// than this much code, and the two amounts together leave room for the notice within that cut.
pub const NEAR: u32 = 2000;

/// Agents cut long pages, browser-use at 40,000 characters with their markup. So "last" means
/// the last place within this much text.
pub const SURELY_READ: u32 = 20_000;

/// Where in the main text a notice goes. Its other copy is last in the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Position {
    /// Soon after the lead.
    #[default]
    Early,
    /// At the first contact, or with none as `Last`.
    Beside,
    /// At its end.
    Last,
}

impl Position {
    pub const NAMES: [&str; 3] = ["early", "beside", "last"];
    pub const ALL: [Self; 3] = [Self::Early, Self::Beside, Self::Last];

    pub fn is_early(&self) -> bool {
        *self == Self::Early
    }
}

/// An element that could take the notice as its last child.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Host {
    /// Matches [`PARAGRAPH`] rather than [`BLOCK`].
    pub paragraph: bool,
    /// Characters that are not white space: outside links for a paragraph, directly inside for a
    /// block.
    pub text: u32,
    /// Equal for hosts that have the same parent.
    pub parent: u32,
    pub in_main: bool,
    pub in_side: bool,
    pub in_cell: bool,
    pub has_children: bool,
    pub has_id: bool,
    /// It holds or follows the page's first address: text with an `@`. Only `Beside` asks.
    pub follows_contact: bool,
}

impl Host {
    /// Whether it reads as a part of the main text.
    pub fn is_prose(&self) -> bool {
        self.paragraph && !self.in_side && self.text >= SHORT_TEXT
    }

    /// How much this adds to its parent's claim to be the main text.
    fn mass(&self) -> u32 {
        let mass = (self.text.min(LONG_TEXT) * WEIGHT) << u32::from(self.in_main);
        if self.in_side { mass / WEIGHT } else { mass }
    }
}

/// Whether the paragraphs among `hosts` hold so little that blocks should be looked at too.
pub fn wants_blocks(hosts: &[Host]) -> bool {
    hosts
        .iter()
        .filter(|host| host.paragraph && !host.in_side)
        .map(|host| host.text.min(500))
        .sum::<u32>()
        < 500
}

/// Indexes into `hosts`, best first. Hosts of one kind are given in document order.
pub fn rank(hosts: &[Host], position: Position) -> impl Iterator<Item = usize> + use<> {
    let blocks = wants_blocks(hosts);
    let usable = |host: &Host| host.text > 0 && (host.paragraph || blocks);
    // What each host's family weighs. Siblings mostly come in a run, and then share one sum.
    let (mut families, mut heaviest, mut family) = (Vec::new(), 0, (None, 0));
    for host in hosts {
        if family.0 != Some(host.parent) {
            let siblings =
                hosts.iter().filter(|other| other.parent == host.parent && usable(other));
            family = (Some(host.parent), siblings.map(Host::mass).sum::<u32>());
        }
        heaviest = heaviest.max(family.1);
        families.push(family.1);
    }
    let weighed = || hosts.iter().zip(families.iter().map(|family| family * 3 < heaviest));

    // Counted among the usable hosts, as `earlier` is below.
    let (mut aim, mut read) = (0, 0);
    for (earlier, (host, light)) in (0..).zip(weighed().filter(|(host, _)| usable(host))) {
        if position.is_early() || read > SURELY_READ {
            break;
        }
        read += host.text.min(LONG_TEXT);
        if !host.in_side && !light {
            aim = earlier;
            if position == Position::Beside && host.follows_contact {
                break;
            }
        }
    }

    let mut costs = Vec::new();
    let (mut earlier, mut read, mut met_lead) = (0u32, 0, false);
    for ((host, light), family) in weighed().zip(&families) {
        let short = host.text < SHORT_TEXT;
        // Excerpts and link previews are cut from the first real paragraph.
        let lead = usable(host) && !light && !short && !core::mem::replace(&mut met_lead, true);
        // What an article extractor is likely to keep.
        if usable(host) && position.is_early() && !host.in_side && (host.in_main || !light) {
            read += host.text.min(LONG_TEXT);
        }
        let cost = 16000 * u32::from(host.in_side)
            + (if host.in_main { 2000 } else { 8000 }) * u32::from(light)
            + read.saturating_sub(EARLY_TEXT).min(4000)
            + 500 * u32::from(!host.paragraph)
            + 200 * u32::from(short)
            + (if host.paragraph { 1500 } else { 300 }) * u32::from(lead)
            // A sibling changes what `:last-child` and `:only-child` match, and scripts read by id.
            + 3 * u32::from(host.has_children)
            + 6 * u32::from(host.has_id)
            + earlier.abs_diff(aim);
        earlier += u32::from(usable(host));
        let is_quoted = lead && host.paragraph && host.text < ARTICLE_TEXT;
        let is_data = host.in_cell && *family < ARTICLE_TEXT * WEIGHT;
        costs.push(if usable(host) && !is_quoted && !is_data { cost } else { u32::MAX });
    }
    // Callers take the first few, so selecting beats sorting, in time and in code size.
    core::iter::from_fn(move || {
        let (mut best, mut least) = (0, u32::MAX);
        for (index, cost) in costs.iter().enumerate() {
            if *cost < least {
                (best, least) = (index, *cost);
            }
        }
        *costs.get_mut(best)? = u32::MAX;
        (least != u32::MAX).then_some(best)
    })
}
