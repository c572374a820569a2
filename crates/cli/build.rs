fn main() {
    // `include_dir!` does not tell cargo about files that are added to the demo site.
    println!("cargo::rerun-if-changed=../../www");
}
