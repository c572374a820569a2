//! Takes from libphonenumber's metadata what tells a region's numbers from other digits.
//!
//! `phonenumber` itself would bring every format and a second regular expression engine into the
//! middleware's WebAssembly.

use std::path::Path;
use std::{env, fs};

use phonenumber::metadata::DATABASE;

fn main() {
    let regions = DATABASE.iter().filter(|region| region.id().len() == 2).map(|region| {
        let all = region.descriptors();
        let kinds = [all.fixed_line(), all.mobile(), all.toll_free(), all.voip()];
        let patterns: Vec<_> =
            kinds.into_iter().flatten().map(|kind| kind.national_number().as_str()).collect();
        let pattern: String = patterns.join("|").split_whitespace().collect();
        let trunk = region.national_prefix().unwrap_or_default();
        format!("{} ^(?:{trunk})?(?:{pattern})$\n", region.id())
    });
    let mut lines: Vec<_> = regions.collect();
    lines.sort();
    let folder = env::var("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("regions.txt"), lines.concat()).expect("it is writable");
    println!("cargo:rerun-if-changed=build.rs");
}
