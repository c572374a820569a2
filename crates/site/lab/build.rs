fn main() {
    // `include_dir!` does not tell cargo about the files that it reads.
    println!("cargo::rerun-if-changed=suite");
}
