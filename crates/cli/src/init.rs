//! `hedgerow init`.

use anyhow::Result;
use hedgerow_build::Native;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of your project or of its built pages, or the address of your running site
    #[arg(value_name = "DIR_OR_URL", default_value = ".")]
    site: String,
}

pub async fn run(Arguments { site }: Arguments) -> Result<()> {
    let choice = if hedgerow_init::is_address(&site) {
        let (url, html) = hedgerow_doctor::fetch_page(&site).await?;
        let origin = url.origin().ascii_serialization();
        hedgerow_init::of_page(&Native, url.as_str(), &origin, &html)
    } else {
        hedgerow_init::of_folder(&Native, &site)?
    };
    print!("{}", hedgerow_init::init(&Native, &choice, "hedgerow")?);
    Ok(())
}
