//! Turns the catalogue into JSON, so that the middleware need not carry a parser for TOML.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let mut kinds = std::collections::BTreeMap::new();
    for file in fs::read_dir("data")? {
        let file = file?.path();
        let kind = file.file_stem().ok_or("no name")?.to_string_lossy().into_owned();
        kinds.insert(kind, fs::read_to_string(&file)?.parse::<toml::Table>()?);
    }
    let out = Path::new(&env::var("OUT_DIR")?).join("catalogue.json");
    Ok(fs::write(out, serde_json::to_string(&kinds)?)?)
}
