fn main() {
    // `sqlx::migrate!` does not tell cargo about a migration that is added.
    println!("cargo::rerun-if-changed=migrations");
}
