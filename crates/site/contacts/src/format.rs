//! The kinds of text that contacts can be withheld from.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    /// Feeds, sitemaps and SVG among them.
    Xml,
    /// iCalendar and vCard.
    Cards,
    /// CSV and TSV.
    Table,
    Script,
    /// Markdown, YAML and whatever else has no syntax that a stand-in could break.
    Text,
    /// HTML. `hedgerow-html` reads its structure.
    Markup,
    /// Server-sent events and JSON Lines, which may never end.
    Lines,
}

/// Of a URL's path: in lower case, and empty if there is none.
pub fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or("", |(_, ending)| ending).to_ascii_lowercase()
}

/// Of a `Content-Type`: the media type, in lower case and with no parameters.
pub fn essence(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

impl Format {
    /// By the end of a file's name, in lower case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "json" | "jsonld" | "geojson" | "webmanifest" => Self::Json,
            "xml" | "rss" | "atom" | "rdf" | "opml" | "svg" | "kml" | "gpx" => Self::Xml,
            "ics" | "ical" | "vcf" | "vcard" => Self::Cards,
            "csv" | "tsv" => Self::Table,
            "js" | "mjs" => Self::Script,
            "txt" | "text" | "md" | "markdown" | "mdx" | "rst" | "adoc" | "org" | "yaml"
            | "yml" | "toml" | "bib" | "ttl" => Self::Text,
            "html" | "htm" | "xhtml" | "shtml" => Self::Markup,
            "jsonl" | "ndjson" => Self::Lines,
            _ => return None,
        })
    }

    /// By a media type in lower case, with no parameters. `extension` decides where that is vague.
    pub fn of_type(essence: &str, extension: &str) -> Option<Self> {
        let (kind, subtype) = essence.split_once('/').unwrap_or_default();
        let name = subtype.trim_start_matches("x-");
        Some(match name.rsplit('+').next().unwrap_or_default() {
            _ if name.ends_with("html") || name == "xhtml+xml" => Self::Markup,
            "octet-stream" => return Self::of_extension(extension),
            "" if extension.is_empty() => Self::Text,
            "" => return Self::of_extension(extension),
            "plain" => Self::of_extension(extension).unwrap_or(Self::Text),
            "json" => Self::Json,
            "xml" => Self::Xml,
            "calendar" | "vcard" | "vcalendar" | "directory" => Self::Cards,
            "csv" | "tab-separated-values" => Self::Table,
            "javascript" | "ecmascript" => Self::Script,
            "event-stream" | "ndjson" | "jsonl" | "json-seq" => Self::Lines,
            "css" => return None,
            "yaml" | "toml" | "markdown" => Self::Text,
            // Windows calls a CSV file a spreadsheet of Excel's.
            _ => return Self::of_extension(extension).or((kind == "text").then_some(Self::Text)),
        })
    }
}
