//! Reads what an RSL licence says of AI training. It takes the first word that the licence has on
//! that, for the whole site.

/// Whether it permits training, if it says. A list of what is permitted forbids all else, and leave
/// that must be paid for agrees with a reservation.
pub fn permits_training(xml: &str) -> Option<bool> {
    let elements = |tag| xml.split(tag).skip(1).filter_map(|rest: &str| rest.split_once('>'));
    let names_training = |tag| {
        let (_, uses) = elements(tag).find(|(attributes, _)| attributes.contains("usage"))?;
        let mut uses = uses.split('<').next()?.split([' ', ',', '\t', '\r', '\n']);
        Some(uses.any(|name| matches!(name, "ai-train" | "ai-all" | "all")))
    };
    let is_free = elements("<payment")
        .all(|(attributes, _)| attributes.contains("free") || attributes.contains("attribution"));
    match names_training("<prohibits") {
        Some(true) => Some(false),
        _ => names_training("<permits").map(|permits| permits && is_free),
    }
}
