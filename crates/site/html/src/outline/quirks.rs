//! Whether a doctype puts a browser into quirks mode, where a table stays inside its paragraph.
//!
//! <https://html.spec.whatwg.org/multipage/parsing.html#the-initial-insertion-mode>

/// Starts of public identifiers. Where the standard lists several of one vendor's, this has the
/// part that they share. Taking a page for quirky can only veil more.
const QUIRKY: [&str; 20] = [
    "+//silmaril//",
    "-//advasoft ltd//",
    "-//as//",
    "-//ietf//dtd html",
    "-//metrius//",
    "-//microsoft//",
    "-//netscape comm. corp.//",
    "-//o'reilly and associates//",
    "-//softquad",
    "-//spyglass//",
    "-//sq//",
    "-//sun microsystems corp.//",
    "-//w3c//dtd html 3",
    "-//w3c//dtd html 4.0 frameset//",
    "-//w3c//dtd html 4.0 transitional//",
    "-//w3c//dtd html experimental",
    "-//w3c//dtd w3 html//",
    "-//w3o//dtd w3 html",
    "-//webtechs//",
    "-/w3c/dtd html 4.0 transitional/en",
];
const QUIRKY_WITH_NO_SYSTEM_ID: [&str; 2] =
    ["-//w3c//dtd html 4.01 frameset//", "-//w3c//dtd html 4.01 transitional//"];
const QUIRKY_SYSTEM_ID: &[u8] = b"http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd";

#[derive(Default)]
pub struct Doctype {
    pub name: Vec<u8>,
    pub public_id: Vec<u8>,
    pub system_id: Vec<u8>,
    pub is_malformed: bool,
}

impl Doctype {
    pub fn is_quirky(&self) -> bool {
        let public_id = self.public_id.to_ascii_lowercase();
        let starts_so = |start: &&str| public_id.starts_with(start.as_bytes());
        self.is_malformed
            || self.name != b"html"
            || public_id == b"html"
            || QUIRKY.iter().any(starts_so)
            || self.system_id.is_empty() && QUIRKY_WITH_NO_SYSTEM_ID.iter().any(starts_so)
            || self.system_id.eq_ignore_ascii_case(QUIRKY_SYSTEM_ID)
    }
}
