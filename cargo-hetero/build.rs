//! Records the checkout that the plugin is built from, so that new projects use the same hetero.

fn main() {
    println!("cargo::rerun-if-changed=templates");
    let package = std::env::current_dir().expect("cargo starts this script in the package");
    // Only a packaged crate has this file.
    if !package.join("Cargo.toml.orig").exists()
        && let Some(checkout) = package.parent()
    {
        println!("cargo::rustc-env=BUILT_FROM_CHECKOUT={}", checkout.display());
    }
}
