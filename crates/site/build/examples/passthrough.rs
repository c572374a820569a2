//! The baseline of `bench/site/build.ts`: passes each file of a folder through lol_html with no
//! handler, and writes it back, with the threads and the file system calls of a build.

use std::path::PathBuf;

use hedgerow_build::{Disk, Native};
use lol_html::{HtmlRewriter, Settings};
use rayon::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("usage: passthrough FOLDER")?);
    Native.list(&folder)?.par_iter().try_for_each(|(name, _)| {
        let (file, mut output) = (folder.join(name), Vec::new());
        let mut rewriter =
            HtmlRewriter::new(Settings::new(), |bytes: &[u8]| output.extend_from_slice(bytes));
        rewriter.write(&Native.read(&file)?)?;
        rewriter.end()?;
        Ok(Native.write(&file, &output, Some(&file))?)
    })
}
